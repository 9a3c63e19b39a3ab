import jakarta.servlet.Filter;
import jakarta.servlet.http.*;
import java.io.*;
import java.net.*;
import java.util.*;
import java.util.stream.*;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.transform.*;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.*;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.*;

/**
 * Tomcat on loopback, with a chain of filters above four endpoints that share library code, and
 * clients in the same JVM.
 *
 * Usage: TomcatLoad SECONDS FOLDER. Needs Tomcat 10 on the class path.
 */
public class TomcatLoad extends HttpServlet {
    static final String[] ENDPOINTS = {"/search", "/export", "/session", "/report"};

    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(args[1]);
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "shop", new TomcatLoad());
        context.addServletMappingDecoded("/*", "shop");
        addFilter(context, "etag", "/report", new org.apache.catalina.filters.ExpiresFilter());
        addFilter(context, "headers", "/*", new org.apache.catalina.filters.HttpHeaderSecurityFilter());
        addFilter(context, "proxy", "/*", new org.apache.catalina.filters.RemoteIpFilter());
        for (int i = 0; i < 6; i++) {
            addFilter(context, "audit" + i, i % 2 == 0 ? "/*" : "/export", (request, response, chain) -> {
                request.setAttribute("id", UUID.randomUUID().toString());
                chain.doFilter(request, response);
            });
        }
        tomcat.start();

        String server = "http://127.0.0.1:" + tomcat.getConnector().getLocalPort();
        long deadline = System.nanoTime() + (long) (Double.parseDouble(args[0]) * 1e9);
        IntStream.range(0, 3).parallel().forEach(client -> {
            Random random = new Random(client);
            while (System.nanoTime() < deadline) {
                URI uri = URI.create(server + ENDPOINTS[random.nextInt(ENDPOINTS.length)]);
                try (InputStream body = uri.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
                    body.readAllBytes();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        });
        tomcat.stop();
        tomcat.destroy();
    }

    static void addFilter(Context context, String name, String path, Filter filter) {
        FilterDef definition = new FilterDef();
        definition.setFilterName(name);
        definition.setFilter(filter);
        context.addFilterDef(definition);
        FilterMap mapping = new FilterMap();
        mapping.setFilterName(name);
        mapping.addURLPattern(path);
        context.addFilterMap(mapping);
    }

    @Override protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        try {
            response.getWriter().print(switch (request.getPathInfo()) {
                case "/search" -> search();
                case "/export" -> export();
                case "/session" -> copy(catalog(5)).toString();
                default -> report();
            });
        } catch (Exception e) {
            throw new IOException(e);
        }
    }

    static Map<String, Object> catalog(int depth) {
        return IntStream.range(0, 3).boxed().collect(Collectors.toMap(
                i -> String.format("item%d", i), i -> depth == 0 ? (Object) i : catalog(depth - 1)));
    }

    static String xml(Object node) {
        if (!(node instanceof Map<?, ?> map)) return node.toString();
        return map.entrySet().stream()
                .map(entry -> "<" + entry.getKey() + ">" + xml(entry.getValue()) + "</" + entry.getKey() + ">")
                .collect(Collectors.joining());
    }

    static String search() {
        return Arrays.stream(xml(catalog(3)).split("</")).filter(part -> part.matches("(\\w|>|<)*[12]"))
                .sorted().distinct().collect(Collectors.joining(","));
    }

    static String export() throws Exception {
        byte[] text = ("<all>" + xml(catalog(4)) + "</all>").getBytes();
        Source document = new DOMSource(
                DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new ByteArrayInputStream(text)));
        StringWriter out = new StringWriter();
        TransformerFactory.newInstance().newTransformer().transform(document, new StreamResult(out));
        return out.toString();
    }

    static Object copy(Object value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static String report() throws Exception {
        return xml(copy(catalog(3)));
    }
}
