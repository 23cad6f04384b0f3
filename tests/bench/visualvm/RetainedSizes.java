import java.io.File;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;

/** The peer of `jspike report heap`: VisualVM's heap library, asked for the objects that retain most. */
public class RetainedSizes {
    public static void main(String[] arguments) throws Exception {
        System.out.println(HeapFactory.createHeap(new File(arguments[0])).getBiggestObjectsByRetainedSize(10));
    }
}
