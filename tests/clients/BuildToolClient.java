import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.cert.X509Certificate;
import java.util.Scanner;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/**
 * Calls the v2 API as gradle-profiler does: from one HttpClient with its default offer of HTTP/2, which trusts any
 * certificate but checks its name against localhost. Reads "COMMAND BODY" lines, and prints "STATUS ANSWER".
 */
public final class BuildToolClient implements X509TrustManager {
    public static void main(String[] args) throws Exception {
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, new TrustManager[] {new BuildToolClient()}, null);
        HttpClient client = HttpClient.newBuilder().sslContext(tls).build();
        for (Scanner input = new Scanner(System.in); input.hasNext(); ) {
            URI address = URI.create("https://localhost:" + args[0] + "/yjp/api/v2/" + input.next());
            HttpRequest.Builder request = HttpRequest.newBuilder(address).header("Content-Type", "application/json");
            request.POST(HttpRequest.BodyPublishers.ofString(input.next()));
            HttpResponse<String> answer = client.send(request.build(), HttpResponse.BodyHandlers.ofString());
            System.out.println(answer.statusCode() + " " + answer.body().trim());
        }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
