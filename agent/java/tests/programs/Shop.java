import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.URL;
import jfrkit.Profiler;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.FilterDef;
import org.apache.tomcat.util.descriptor.web.FilterMap;

/** Serves and requests /cart and /pay in Tomcat, behind the manual's filter. */
public class Shop extends HttpServlet {
    static void cart() {
        Native.spinFor(5);
    }

    static void pay() {
        Native.spinFor(5);
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        if (request.getServletPath().equals("/cart")) cart();
        else pay();
    }

    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "shop", new Shop());
        context.addServletMappingDecoded("/", "shop");
        FilterDef filter = new FilterDef();
        filter.setFilterName("labels");
        filter.setFilterClass("EndpointFilter");
        context.addFilterDef(filter);
        FilterMap everything = new FilterMap();
        everything.setFilterName("labels");
        everything.addURLPattern("/*");
        context.addFilterMap(everything);
        tomcat.start();
        Profiler.start("event=cpu,interval=1ms,file=out.jfr");
        for (int i = 0; i < 30; i++) {
            String path = i % 2 == 0 ? "/cart" : "/pay";
            new URL("http", "127.0.0.1", tomcat.getConnector().getLocalPort(), path).openStream().close();
        }
        Profiler.stop();
        System.exit(0);
    }
}
