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

    static void runRed() throws Exception {
        load("Churn$Red").run();
    }

    static void runBlue() throws Exception {
        load("Churn$Blue").run();
    }

    public static void main(String[] arguments) throws Exception {
        long end = Long.parseLong(arguments[0]) * 1000000000L;
        while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < end) {
            runRed();
            System.gc();
            runBlue();
            System.gc();
        }
    }
}
