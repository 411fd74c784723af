<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.stemma</groupId>
    <artifactId>stemma</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>stemma-autograd</artifactId>
  <name>Stemma autograd</name>
  <description>The tape and the differentiable operations.</description>

  <dependencies>
    <dependency>
      <groupId>dev.stemma</groupId>
      <artifactId>stemma-tensor</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.stemma</groupId>
      <artifactId>stemma-kernels</artifactId>
      <scope>test</scope>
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
