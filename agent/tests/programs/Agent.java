/** Commands for the agent, from inside the JVM, and what else the programs share. */
class Agent {
    static final String LIBRARY = System.getProperty("agent");

    /** Storing here keeps an allocation from being optimised away. */
    static volatile Object sink;

    static { System.load(System.getProperty("control")); }

    /** Gives "ok: " or "error: ", and the message. */
    static native String call(String library, String command);

    static void run(String command) {
        String answer = call(LIBRARY, command);
        if (!answer.startsWith("ok")) throw new IllegalStateException(command + ": " + answer);
    }

    /** A new thread is sampled at the new interval from its first byte. */
    static void inThread(String name, Runnable work) throws InterruptedException {
        Thread thread = new Thread(work, name);
        thread.start();
        thread.join();
    }
}
