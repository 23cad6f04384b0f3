package jspike.demo;

import java.io.IOException;
import shop.Shop;

/** Runs the shop until standard input closes, which it does however the client ends. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException {
        new Shop().open();
        while (System.in.read() >= 0) {
            // Only the end of the input means anything.
        }
        Runtime.getRuntime().halt(0);
    }
}
