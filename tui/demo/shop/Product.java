package shop;

final class Product {
    final int id;
    final String title;
    final int cents;

    Product(int id, String title, int cents) {
        this.id = id;
        this.title = title;
        this.cents = cents;
    }
}
