<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.latecomer</groupId>
    <artifactId>latecomer-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>latecomer-benchmarks</artifactId>
  <description>Baseline jobs on other engines, and the harness that times them beside Latecomer.</description>

  <dependencies>
    <dependency>
      <groupId>dev.latecomer</groupId>
      <artifactId>latecomer-pipelines</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.latecomer</groupId>
      <artifactId>latecomer-aws</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.latecomer</groupId>
      <artifactId>latecomer-redis</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-files</artifactId>
      <version>${flink.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams</artifactId>
      <version>${kafka.version}</version>
      <exclusions>
        <!-- Its classes clash with Flink's fork, and the baseline keeps its store in memory. -->
        <exclusion>
          <groupId>org.rocksdb</groupId>
          <artifactId>rocksdbjni</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <version>1.5.6.0</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.latecomer</groupId>
      <artifactId>latecomer-broker</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
