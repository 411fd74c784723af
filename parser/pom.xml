<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.stemma</groupId>
    <artifactId>stemma</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>stemma-parser</artifactId>
  <description>The dependency parser and the sentences that it reads and writes.</description>

  <dependencies>
    <dependency>
      <groupId>dev.stemma</groupId>
      <artifactId>stemma-transformer</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-compress</artifactId>
    </dependency>
    <dependency>
      <groupId>org.tukaani</groupId>
      <artifactId>xz</artifactId>
    </dependency>
  </dependencies>
</project>
