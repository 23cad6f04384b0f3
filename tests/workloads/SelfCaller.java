import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URL;
import java.security.cert.X509Certificate;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** For each line "PORT [TOKEN]" of its input, asks the agent on that loopback port and prints the HTTP status. */
public final class SelfCaller {
    private static final class TrustAll implements X509TrustManager {
        public void checkClientTrusted(X509Certificate[] chain, String type) {}

        public void checkServerTrusted(X509Certificate[] chain, String type) {}

        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }

    public static void main(String[] args) throws Exception {
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, new TrustManager[] {new TrustAll()}, null);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            URL url = new URL("https://127.0.0.1:" + Integer.parseInt(words[0]) + "/api/getStatus");
            HttpsURLConnection connection = (HttpsURLConnection) url.openConnection();
            connection.setSSLSocketFactory(tls.getSocketFactory());
            connection.setRequestMethod("POST");
            if (words.length > 1) {
                connection.setRequestProperty("Authorization", "Bearer " + words[1]);
            }
            System.out.println(connection.getResponseCode());
            connection.disconnect();
        }
    }
}
