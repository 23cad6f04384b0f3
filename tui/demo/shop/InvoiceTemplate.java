package shop;

import java.util.function.IntFunction;

public final class InvoiceTemplate implements IntFunction<String> {
    @Override
    public String apply(int number) {
        return "Invoice " + number + ": thank you for your order.";
    }
}
