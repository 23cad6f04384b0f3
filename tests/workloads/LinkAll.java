import java.nio.file.Files;
import java.nio.file.Paths;

/** Links, and so verifies, the classes named in a file. Prints each that is refused, then "linked N entries N". */
public final class LinkAll {
    public static void main(String[] args) throws Exception {
        int linked = 0;
        for (String name : Files.readAllLines(Paths.get(args[0]))) {
            try {
                Class.forName(name, false, LinkAll.class.getClassLoader()).getDeclaredConstructors();
                linked++;
            } catch (VerifyError | ClassFormatError refused) {
                System.out.println(name + ": " + refused);
            } catch (LinkageError needsAnotherLibrary) {
                // not linked, which the count shows
            }
        }
        Object entries = Class.forName("java.lang.IdleHooks").getField("entries").get(null);
        System.out.println("linked " + linked + " entries " + entries);
    }
}
