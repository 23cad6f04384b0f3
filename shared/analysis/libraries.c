#include "analysis/libraries.h"

#include <string.h>

/* The lists of prefixes are sorted, for bsearch. */
static const char *const jdk_prefixes[] = { "com.sun.", "java.", "javax.", "jdk.", "sun." };

/* The JDK's tools are programs like any other. */
static const char *const tool_prefixes[] = { "com.sun.tools.", "jdk.javadoc.", "jdk.jshell." };

static const char *const plumbing_prefixes[] = { "java.lang.Object", "java.util.concurrent.ForkJoinPool",
                                                 "java.util.concurrent.locks.", "jdk.internal.",
                                                 "sun.misc." };

// clang-format off
static const char *const library_prefixes[] = {
    "akka.", "cats.", "ch.qos.logback.", "clojure.", "com.alibaba.druid.", "com.alibaba.fastjson.",
    "com.amazonaws.", "com.codahale.", "com.datastax.", "com.esotericsoftware.", "com.fasterxml.",
    "com.github.benmanes.caffeine.", "com.google.api.", "com.google.cloud.", "com.google.common.",
    "com.google.gson.", "com.google.inject.", "com.google.protobuf.", "com.hazelcast.", "com.mchange.",
    "com.microsoft.sqlserver.", "com.mongodb.", "com.mysql.", "com.netflix.hystrix.", "com.rabbitmq.",
    "com.zaxxer.", "feign.", "freemarker.", "groovy.", "groovyjarjarasm.", "io.dropwizard.", "io.grpc.",
    "io.ktor.", "io.lettuce.", "io.micrometer.", "io.micronaut.", "io.netty.", "io.opentelemetry.",
    "io.prometheus.", "io.quarkus.", "io.reactivex.", "io.smallrye.", "io.undertow.", "io.vertx.",
    "it.unimi.dsi.", "jakarta.", "javassist.", "junit.", "kotlin.", "kotlinx.", "net.bytebuddy.",
    "net.sf.cglib.", "net.sf.ehcache.", "okhttp3.", "okio.", "oracle.jdbc.", "oracle.net.",
    "org.apache.activemq.", "org.apache.avro.", "org.apache.camel.", "org.apache.catalina.",
    "org.apache.commons.", "org.apache.coyote.", "org.apache.cxf.", "org.apache.derby.", "org.apache.el.",
    "org.apache.flink.", "org.apache.hadoop.", "org.apache.hc.", "org.apache.http.", "org.apache.ibatis.",
    "org.apache.jasper.", "org.apache.juli.", "org.apache.kafka.", "org.apache.log4j.", "org.apache.logging.",
    "org.apache.lucene.", "org.apache.maven.", "org.apache.naming.", "org.apache.pekko.", "org.apache.spark.",
    "org.apache.thrift.", "org.apache.tomcat.", "org.apache.xerces.", "org.apache.zookeeper.", "org.aspectj.",
    "org.bouncycastle.", "org.bson.", "org.codehaus.groovy.", "org.eclipse.jetty.",
    "org.eclipse.persistence.", "org.ehcache.", "org.elasticsearch.", "org.glassfish.", "org.gradle.",
    "org.h2.", "org.hibernate.", "org.hsqldb.", "org.jboss.", "org.joda.", "org.jooq.", "org.json.",
    "org.junit.", "org.mariadb.", "org.mockito.", "org.mybatis.", "org.objectweb.asm.", "org.openjdk.jmh.",
    "org.postgresql.", "org.quartz.", "org.redisson.", "org.slf4j.", "org.springframework.", "org.sqlite.",
    "org.testng.", "org.thymeleaf.", "org.w3c.", "org.wildfly.", "org.xml.", "org.xnio.", "org.yaml.",
    "play.", "reactor.", "redis.clients.", "retrofit2.", "scala.", "software.amazon.", "zio.",
};
// clang-format on

static const char *const basic_packages[] = { "java.lang",
                                              "java.lang.invoke",
                                              "java.lang.ref",
                                              "java.lang.reflect",
                                              "java.nio",
                                              "java.nio.charset",
                                              "java.util",
                                              "java.util.concurrent",
                                              "java.util.concurrent.atomic",
                                              "java.util.concurrent.locks",
                                              "java.util.function",
                                              "jdk.internal.misc",
                                              "jdk.internal.reflect",
                                              "jdk.internal.util",
                                              "sun.misc",
                                              "sun.nio.cs",
                                              "sun.reflect" };

static int compare_with_prefix(const void *name, const void *entry)
{
    const char *prefix = *(const char *const *)entry;
    return strncmp(name, prefix, strlen(prefix));
}

#define FIND_PREFIX(name, prefixes) \
    ((const char *const *)bsearch(name, prefixes, COUNT_OF(prefixes), sizeof(char *), compare_with_prefix))

enum label_kind class_label_kind(const char *class_name)
{
    if (FIND_PREFIX(class_name, jdk_prefixes))
        return FIND_PREFIX(class_name, tool_prefixes) ? LABEL_APPLICATION : LABEL_JDK;
    return FIND_PREFIX(class_name, library_prefixes) ? LABEL_LIBRARY : LABEL_APPLICATION;
}

size_t class_package_length(const char *class_name)
{
    /* A hidden class's name may have a dot before its address: "pkg.Class$$Lambda.0x7f01". */
    const char *address = strstr(class_name, ".0x");
    const char *dot = memrchr(class_name, '.', address ? (size_t)(address - class_name) : strlen(class_name));
    return dot ? (size_t)(dot - class_name) : 0;
}

size_t class_library_length(const char *class_name)
{
    const char *const *prefix = FIND_PREFIX(class_name, library_prefixes);
    return prefix ? strlen(*prefix) - 1 : class_package_length(class_name);
}

bool class_is_basic(const char *class_name)
{
    size_t length = class_package_length(class_name);
    for (size_t i = 0; i < COUNT_OF(basic_packages); i++)
        if (strlen(basic_packages[i]) == length && !strncmp(basic_packages[i], class_name, length))
            return true;
    return false;
}

bool class_is_plumbing(const char *class_name)
{
    return FIND_PREFIX(class_name, plumbing_prefixes);
}
