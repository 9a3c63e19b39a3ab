import java.io.File;
import java.util.Scanner;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** Serves the web application in the given folder on loopback, and prints its port. Then it obeys
 * the lines "gc" and "redeploy". */
@SuppressWarnings("deprecation")
public class Server {
    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat");
        Connector connector = tomcat.getConnector();
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("maxThreads", "4");
        connector.setProperty("minSpareThreads", "4");
        connector.setProperty("maxKeepAliveRequests", "-1");
        Context context = tomcat.addContext("", new File(args[0]).getAbsolutePath());
        context.addLifecycleListener(event -> {
            if (event.getType().equals("configure_start")) {
                Tomcat.addServlet(context, "shop", "com.acme.Shop").setLoadOnStartup(1);
                context.addServletMappingDecoded("/*", "shop");
            }
        });
        tomcat.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                tomcat.stop();
            } catch (Exception e) {
                e.printStackTrace();
            }
        }));
        System.out.println(connector.getLocalPort());
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); System.out.println("done")) {
            if (input.nextLine().equals("redeploy")) context.reload();
            System.gc();
        }
        Runtime.getRuntime().halt(0);
    }
}
