import java.util.*;

/**
 * A fixed amount of mixed work. With EXTRA above 0, `checksum` does that much more of its loop,
 * which is a regression in one method.
 *
 * Usage: Orders COUNT EXTRA, where an EXTRA of 0.25 is a quarter more.
 */
public class Orders {
    static final Map<String, Integer> STOCK = new HashMap<>();
    static int rounds;

    public static void main(String[] args) {
        rounds = (int) (4000 * (1 + Double.parseDouble(args[1])));
        Random random = new Random(1);
        long sum = 0;
        for (int i = Integer.parseInt(args[0]); i > 0; i--) sum += handle(random);
        System.out.println(sum);
    }

    static long handle(Random random) {
        int[] items = random.ints(300, 0, 5000).toArray();
        return reserve(items) + rank(items) + sign(render(items));
    }

    static int reserve(int[] items) {
        for (int item : items) STOCK.merge("sku" + item, 1, Integer::sum);
        return STOCK.size();
    }

    static int rank(int[] items) {
        Arrays.sort(items);
        return items[items.length / 2];
    }

    static String render(int[] items) {
        StringBuilder text = new StringBuilder();
        for (int item : items) text.append("<item>").append(item).append("</item>");
        return text.toString();
    }

    static long sign(String text) {
        return checksum(text.hashCode());
    }

    static long checksum(long state) {
        for (int i = 0; i < rounds; i++) state = (state ^ state >>> 29) * 0x9e3779b97f4a7c15L + i;
        return state;
    }
}
