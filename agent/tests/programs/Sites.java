/** Allocates each kind of object 100 times from known lines, after a warm-up. Usage: OPTIONS */
public class Sites {
    static class Point { long x, y; }

    static void leaf() {
        Agent.sink = new Point(); // line: object
        Agent.sink = new long[10]; // line: array
        Agent.sink = new short[3][4]; // line: matrix
    }

    static void middle() {
        leaf(); // line: middle
    }

    static void repeat(int times) {
        for (int i = 0; i < times; i++) middle(); // line: repeat
    }

    static void descend(int depth) {
        if (depth > 0) descend(depth - 1);
        else Agent.sink = new float[1];
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 300; i++) repeat(100);
        Agent.run("start," + args[0]);
        Agent.inThread("worker \u00e9\ud83d\ude00", () -> { repeat(100); descend(300); });
        Agent.run("stop");
    }
}
