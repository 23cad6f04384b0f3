package shop;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;

/** Threads and classes that come and go: each invoice loads its template in a class loader of its own. */
final class Invoices {
    private Invoices() {}

    static void print() {
        URL[] path = {Invoices.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            @SuppressWarnings("unchecked")
            IntFunction<String> template =
                    (IntFunction<String>) loader.loadClass("shop.InvoiceTemplate").getConstructor().newInstance();
            Network.call(ThreadLocalRandom.current().nextInt(1200, 3000));
            Network.send(template.apply(ThreadLocalRandom.current().nextInt(100000)));
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException("cannot load the invoice template", e);
        }
    }
}
