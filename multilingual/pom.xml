<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.stemma</groupId>
    <artifactId>stemma</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>stemma-multilingual</artifactId>
  <name>Stemma multilingual model</name>
  <description>The model of 28 languages that Parser.multilingual() loads.</description>
  <licenses>
    <license>
      <name>CC-BY-SA-4.0</name>
      <url>https://creativecommons.org/licenses/by-sa/4.0/</url>
    </license>
  </licenses>

  <properties>
    <!-- It has no code, and its sources would be the weights again. -->
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <!-- The weights hardly shrink, and unpacking them would slow every start. -->
            <compress>false</compress>
          </archive>
        </configuration>
        <!-- A public repository demands these two of every jar. They hold the model's card. -->
        <executions>
          <execution>
            <id>sources</id>
            <phase>verify</phase>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <classifier>sources</classifier>
              <includes>**/README.md</includes>
            </configuration>
          </execution>
          <execution>
            <id>javadoc</id>
            <phase>verify</phase>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <classifier>javadoc</classifier>
              <includes>**/README.md</includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
