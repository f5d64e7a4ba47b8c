<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.drainproxy</groupId>
    <artifactId>drain-proxy-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>drain-proxy-integration-tests</artifactId>
  <description>Tests of the built product: real processes, containers and Kubernetes.</description>

  <properties>
    <!-- Tests that were not asked for are left out by their tags, since Maven warns of every one that is skipped. -->
    <without.container>container</without.container>
    <without.cluster>cluster</without.cluster>
    <without.kernel>kernel</without.kernel>
    <without.root>root</without.root>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.grpc</groupId>
        <artifactId>grpc-bom</artifactId>
        <version>1.85.1</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>io.drainproxy</groupId>
      <artifactId>drain-proxy-tools</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http2</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-netty-shaded</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>grpc-stub</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
      <version>2.0.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
        <configuration>
          <argLine>${test.jvm.options} -Djava.util.logging.config.file=target/classes/logging.properties</argLine>
          <excludedGroups>${without.container},${without.cluster},${without.kernel},${without.root},${without.extras}</excludedGroups>
          <systemPropertyVariables>
            <project.root>${project.basedir}/..</project.root>
            <!-- A test's grpc-java server warns if it is stopped just as the sidecar connects to see whether it has gone. -->
            <org.slf4j.simpleLogger.log.io.grpc.netty.shaded.io.netty.channel.ChannelInitializer>error</org.slf4j.simpleLogger.log.io.grpc.netty.shaded.io.netty.channel.ChannelInitializer>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>container</id>
      <activation>
        <property>
          <name>it.image</name>
        </property>
      </activation>
      <properties>
        <without.container>no-such-tag</without.container>
      </properties>
    </profile>
    <profile>
      <id>cluster</id>
      <activation>
        <property>
          <name>it.context</name>
        </property>
      </activation>
      <properties>
        <without.cluster>no-such-tag</without.cluster>
      </properties>
    </profile>
    <profile>
      <id>kernel</id>
      <activation>
        <property>
          <name>it.vm</name>
        </property>
      </activation>
      <properties>
        <without.kernel>no-such-tag</without.kernel>
      </properties>
    </profile>
    <profile>
      <id>root</id>
      <activation>
        <property>
          <name>user.name</name>
          <value>root</value>
        </property>
      </activation>
      <properties>
        <without.root>no-such-tag</without.root>
      </properties>
    </profile>
  </profiles>
</project>
