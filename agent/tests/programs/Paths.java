import java.util.Random;

/**
 * Allocates at the end of a few hundred call paths, again and again while they get compiled and
 * deoptimized. An array's length spells its path: from the second highest bit on, 0 for left.
 */
public class Paths {
    static volatile Object sink;

    static class Turn {
        void go(int path, int bit) {
            next(path, bit);
        }
    }

    static class LateTurn extends Turn {
        @Override
        void go(int path, int bit) {
            next(path, bit);
        }
    }

    static Turn turn = new Turn();

    static void left(int path, int bit) {
        turn.go(path, bit);
    }

    static void right(int path, int bit) {
        next(path, bit);
    }

    static void next(int path, int bit) {
        if (bit == 0) sink = new long[path];
        else if ((path & bit) == 0) left(path, bit >> 1);
        else right(path, bit >> 1);
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        for (int round = 0; round < 20_000; round++) {
            if (round == 12_000) turn = new LateTurn();
            int path = 1 + random.nextInt(255);
            next(path, Integer.highestOneBit(path) >> 1);
        }
    }
}
