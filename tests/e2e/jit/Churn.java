import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;

/** Loads, runs and unloads two classes in turn, so that their code comes to the same addresses. */
public class Churn {
    public static class Red implements Runnable {
        double sum;

        public void run() {
            for (int i = 1; i < 8000000; i++) {
                sum += 1.0 / i;
            }
        }
    }

    public static class Blue implements Runnable {
        double sum;

        public void run() {
            for (int i = 1; i < 8000000; i++) {
                sum += 2.0 / i;
            }
        }
    }

    static Runnable load(String name) throws Exception {
        URL[] path = {Churn.class.getProtectionDomain().getCodeSource().getLocation()};
        return (Runnable) new URLClassLoader(path, null).loadClass(name).getConstructor().newInstance();
    }

    static void runRed(int times) throws Exception {
        Runnable loaded = load("Churn$Red");
        for (int i = 0; i < times; i++) {
            loaded.run();
        }
    }

    static void runBlue(int times) throws Exception {
        Runnable loaded = load("Churn$Blue");
        for (int i = 0; i < times; i++) {
            loaded.run();
        }
    }

    public static void main(String[] arguments) throws Exception {
        long end = Long.parseLong(arguments[0]) * 1000000000L;
        for (int turn = 0; ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < end; turn++) {
            // Now and then a class stays long enough to be named.
            int times = turn % 40 == 0 ? 100 : 1;
            runRed(times);
            System.gc();
            runBlue(times);
            System.gc();
        }
    }
}
