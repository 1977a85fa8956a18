<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.latecomer</groupId>
    <artifactId>latecomer-modules</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>latecomer-redis</artifactId>
  <description>Redis as a sink.</description>

  <dependencies>
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
      <version>8.0.2</version>
    </dependency>
  </dependencies>
</project>
