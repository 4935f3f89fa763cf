<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <parent>
        <groupId>dev.pooled</groupId>
        <artifactId>quarkus-pooled-parent</artifactId>
        <version>1.0.0-SNAPSHOT</version>
    </parent>

    <artifactId>quarkus-pooled-integration-tests</artifactId>
    <name>Quarkus Pooled - Integration Tests</name>
    <packaging>pom</packaging>

    <modules>
        <module>minimal</module>
        <module>extensions</module>
        <module>services</module>
        <module>durable</module>
        <module>classic</module>
        <module>reactive</module>
        <module>operations</module>
        <module>recipes</module>
        <module>kotlin</module>
        <module>shop</module>
        <module>benchmarks</module>
    </modules>

    <properties>
        <maven.install.skip>true</maven.install.skip>
    </properties>

    <dependencies>
        <dependency>
            <groupId>dev.pooled</groupId>
            <artifactId>quarkus-pooled</artifactId>
        </dependency>
        <!-- Only so that Maven builds the deployment module first. Applications do not need this. -->
        <dependency>
            <groupId>dev.pooled</groupId>
            <artifactId>quarkus-pooled-deployment</artifactId>
            <version>${project.version}</version>
            <type>pom</type>
            <scope>test</scope>
            <exclusions>
                <exclusion>
                    <groupId>*</groupId>
                    <artifactId>*</artifactId>
                </exclusion>
            </exclusions>
        </dependency>
    </dependencies>
</project>
