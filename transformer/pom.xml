<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.stemma</groupId>
    <artifactId>stemma</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>stemma-transformer</artifactId>
  <name>Stemma transformers</name>
  <description>Published encoders and their tokenizers.</description>

  <dependencies>
    <dependency>
      <groupId>dev.stemma</groupId>
      <artifactId>stemma-nn</artifactId>
    </dependency>
    <dependency>
      <groupId>it.unimi.dsi</groupId>
      <artifactId>fastutil-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-javalite</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-compress</artifactId>
    </dependency>
  </dependencies>
</project>
