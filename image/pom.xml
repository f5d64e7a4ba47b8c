<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.drainproxy</groupId>
    <artifactId>drain-proxy-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>drain-proxy-image</artifactId>
  <description>Trains the container image's AOT cache. Nothing of it ships.</description>
</project>
