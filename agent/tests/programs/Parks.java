import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Does what each line of its input says, and answers with a line. "wait NAME" waits for a semaphore
 * in a thread of that name, and answers with the calls that rival.c saw there. "rival WAY" goes to
 * that agent, and "LIBRARY COMMAND" to ours.
 */
public class Parks {
    static volatile int seen;

    static native void rival(String way);

    static native int rivalCalls();

    static void waitInVain() {
        try {
            // On a busy machine the time can be up before the thread parks, so it tries a few times.
            for (int i = 0; i < 5; i++) new Semaphore(0).tryAcquire(10, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        seen = rivalCalls();
    }

    static String obey(String verb, String rest) throws InterruptedException {
        if (verb.equals("wait")) {
            Agent.inThread(rest, Parks::waitInVain);
            return "ok: " + seen;
        }
        if (!verb.equals("rival")) return Agent.call(verb, rest);
        rival(rest);
        return "ok: done";
    }

    public static void main(String[] args) throws Exception {
        java.util.Scanner input = new java.util.Scanner(System.in);
        System.out.println("ready");
        while (input.hasNext()) System.out.println(obey(input.next(), input.next()));
    }
}
