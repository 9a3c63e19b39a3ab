/** @typedef {"application" | "library" | "jdk" | "native" | "other"} Origin */

const JDK = /^(?:java|javax|jdk|sun|com\.sun)\./;
/** A recording does not say which code is the user's own, so all but these is taken for it. */
const LIBRARIES = new RegExp(
  `^(?:${[
    "akka|clojure|feign|graphql|groovy|jakarta|kafka|kotlinx?|lombok|okhttp3|okio|oracle|play",
    "reactor|retrofit2|rx|scala|software\\.amazon|ch\\.qos|datadog|redis\\.clients|one\\.profiler",
    "com\\.(?:amazonaws|azure|datadoghq|datastax|esotericsoftware|fasterxml|github\\.benmanes)",
    "com\\.(?:google|hazelcast|ibm|lmax|mongodb|mysql|netflix|oracle|rabbitmq|squareup|zaxxer)",
    "io\\.(?:grpc|ktor|lettuce|micrometer|micronaut|netty|opentelemetry|prometheus|pyroscope)",
    "io\\.(?:quarkus|reactivex|smallrye|undertow|vertx)|net\\.(?:bytebuddy|jpountz)",
    "org\\.(?:apache|aspectj|bouncycastle|codehaus|eclipse|glassfish|graalvm|h2|hibernate|jboss)",
    "org\\.(?:jetbrains|jooq|json|junit|mariadb|objectweb|openjdk|postgresql|slf4j|springframework)",
    "org\\.(?:w3c|xerial|xml|xnio|yaml)",
  ].join("|")})\\.`,
);

/**
 * Whose code a Java method is, and the start of its package.
 * @param {string} name
 * @returns {{ origin: Origin, prefix: string }}
 */
export function packageOf(name) {
  const dotted = name.replaceAll("/", ".");
  const parts = /^(?:[a-z_][\w$]*\.)*(?=.*\.)/.exec(dotted)?.[0].split(".") ?? [];
  if (JDK.test(dotted)) return { origin: "jdk", prefix: parts.slice(0, 2).join(".") };
  if (LIBRARIES.test(dotted)) return { origin: "library", prefix: parts.slice(0, 3).join(".") };
  return { origin: "application", prefix: parts.slice(0, 4).join(".") || dotted.split(/[.$]/)[0] };
}
