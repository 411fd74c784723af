<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.stemma</groupId>
    <artifactId>stemma</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>stemma-train</artifactId>
  <name>Stemma training</name>
  <description>Training any model, and a parser.</description>

  <dependencies>
    <dependency>
      <groupId>dev.stemma</groupId>
      <artifactId>stemma-parser</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-math3</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.stemma</groupId>
      <artifactId>stemma-kernels</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
