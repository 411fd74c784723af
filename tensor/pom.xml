<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.stemma</groupId>
    <artifactId>stemma</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>stemma-tensor</artifactId>
  <name>Stemma tensors</name>
  <description>Tensors, the scopes that own them and the devices that compute on them.</description>

  <dependencies>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
  </dependencies>
</project>
