import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;

/** Prints the CPU time of each of its phases. With an argument it makes garbage instead. */
public class Phases {
    static double sink;

    static double seconds() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
    }

    static double processSeconds() {
        return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime() / 1e9;
    }

    static double leaf(int n) {
        return n < 2 ? 1.5 : leaf(n - 1) + leaf(n - 2) / 3;
    }

    static double middle(int n) {
        return leaf(n) + 1;
    }

    static void recurse(double until) {
        while (seconds() < until) {
            sink += middle(24);
        }
    }

    static void align(double until) {
        while (seconds() < until) {
            for (int i = 1; i < 1000000; i++) {
                sink += 1.0 / i;
            }
        }
    }

    static void litter(int kept) {
        ArrayList<long[]> live = new ArrayList<>();
        for (int i = 0; i < kept; i++) {
            live.add(new long[4]);
        }
        for (int i = 0; i % 65536 != 0 || processSeconds() < 1.8; i++) {
            live.set(i % kept, new long[4]);
        }
    }

    public static void main(String[] arguments) {
        if (arguments.length > 0) {
            litter(Integer.parseInt(arguments[0]));
            return;
        }
        double start = seconds();
        align(start + 1.0);
        double between = seconds();
        recurse(between + 0.6);
        System.out.println("Phases.align " + (between - start));
        System.out.println("Phases.leaf " + (seconds() - between));
    }
}
