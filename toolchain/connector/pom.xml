<?xml version="1.0" encoding="UTF-8"?>
<!-- Doris's connector for Spark, and the Spark whose rows it takes, for tests. Tarn uses neither. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>tarn</groupId>
  <artifactId>connector-for-tests</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.doris</groupId>
      <artifactId>spark-doris-connector-spark-3.5</artifactId>
      <version>25.1.0</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-catalyst_2.12</artifactId>
      <version>3.5.5</version>
    </dependency>
  </dependencies>
</project>
