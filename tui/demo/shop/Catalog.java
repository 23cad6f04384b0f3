package shop;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;

/** The steady load: searches and result pages, which leave short-lived garbage. */
final class Catalog {
    private static final String[] MATERIALS = {"Oak", "Steel", "Linen", "Copper", "Glass", "Wool", "Slate"};
    private static final String[] ARTICLES = {"Lamp", "Chair", "Kettle", "Shelf", "Rug", "Clock", "Vase"};
    private static final int PRODUCTS = 3000;
    private static final int PAGE_SIZE = 50;

    final List<Product> products = new ArrayList<>();

    Catalog() {
        Random random = new Random(1);
        for (int id = 0; id < PRODUCTS; id++) {
            String title = pick(random, MATERIALS) + " " + pick(random, ARTICLES) + " No. " + id;
            products.add(new Product(id, title, 500 + random.nextInt(40000)));
        }
    }

    static String randomQuery() {
        return pick(ThreadLocalRandom.current(), ARTICLES).toLowerCase(Locale.ROOT);
    }

    List<Product> search(String query) {
        List<Product> found = new ArrayList<>();
        for (Product product : products) {
            if (mentions(product.title, query)) {
                found.add(product);
            }
        }
        found.sort(Comparator.comparingInt(product -> product.cents));
        return found.subList(0, Math.min(PAGE_SIZE, found.size()));
    }

    private static boolean mentions(String title, String word) {
        for (int start = 0; start + word.length() <= title.length(); start++) {
            if (title.regionMatches(true, start, word, 0, word.length())) {
                return true;
            }
        }
        return false;
    }

    String render(List<Product> results) {
        StringBuilder page = new StringBuilder("<ul>");
        for (Product product : results) {
            page.append("<li><a href=\"/product/").append(product.id).append("\">").append(product.title);
            page.append("</a> ").append(price(product)).append("</li>\n");
        }
        return page.append("</ul>").toString();
    }

    private static String price(Product product) {
        return String.format(Locale.ROOT, "%d.%02d", product.cents / 100, product.cents % 100);
    }

    private static String pick(Random random, String[] words) {
        return words[random.nextInt(words.length)];
    }
}
