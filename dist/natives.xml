<?xml version="1.0" encoding="UTF-8"?>
<!-- The two of JCuda's six native libraries that Stemma loads. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>natives</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>

  <dependencySets>
    <dependencySet>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>org.jcuda:*-natives</include>
      </includes>
      <unpack>true</unpack>
      <unpackOptions>
        <includes>
          <include>lib/libJCudaDriver-*</include>
          <include>lib/libJCublas2-*</include>
        </includes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
