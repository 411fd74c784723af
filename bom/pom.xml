<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.stemma</groupId>
    <artifactId>stemma</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>stemma-bom</artifactId>
  <packaging>pom</packaging>
  <name>Stemma bill of materials</name>
  <description>The versions of Stemma's artifacts, and of no others.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.stemma</groupId>
        <artifactId>stemma-tensor</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.stemma</groupId>
        <artifactId>stemma-kernels</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.stemma</groupId>
        <artifactId>stemma-autograd</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.stemma</groupId>
        <artifactId>stemma-nn</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.stemma</groupId>
        <artifactId>stemma-transformer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.stemma</groupId>
        <artifactId>stemma-parser</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.stemma</groupId>
        <artifactId>stemma-english</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.stemma</groupId>
        <artifactId>stemma-multilingual</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.stemma</groupId>
        <artifactId>stemma-train</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.stemma</groupId>
        <artifactId>stemma-spark</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.stemma</groupId>
        <artifactId>stemma-langchain4j</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.stemma</groupId>
        <artifactId>stemma-spring-ai</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- With its parent, it would also pin the user's Jackson and JUnit. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <configuration>
          <pomElements>
            <dependencyManagement>interpolate</dependencyManagement>
            <dependencies>remove</dependencies>
          </pomElements>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
