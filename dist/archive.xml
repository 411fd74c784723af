<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <files>
    <file>
      <source>bin/stemma</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>bin/stemma.cmd</source>
      <outputDirectory>bin</outputDirectory>
    </file>
    <file>
      <source>${project.build.directory}/completion.sh</source>
    </file>
    <file>
      <source>${project.build.directory}/jcuda-natives-${jcuda.version}.jar</source>
      <outputDirectory>lib</outputDirectory>
    </file>
    <file>
      <source>../LICENSE</source>
    </file>
    <file>
      <source>NOTICE</source>
    </file>
    <file>
      <source>../english/src/main/resources/dev/stemma/english/README.md</source>
      <destName>ENGLISH-MODEL.md</destName>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>../bin/lib</directory>
      <outputDirectory>bin/lib</outputDirectory>
      <includes>
        <include>jdk.sh</include>
        <include>jvm.sh</include>
        <include>jvm.options</include>
      </includes>
    </fileSet>
  </fileSets>

  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <excludes>
        <exclude>org.jcuda:*-natives</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</assembly>
