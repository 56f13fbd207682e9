"""respsize's top ten in plain PySpark DataFrames: spark-submit spark_dataframes.py regex|csv PATH"""
import sys

from pyspark import SparkConf
from pyspark.sql import SparkSession, functions as f

from workloads import ACCESS, REGEX


def main(reader: str, path: str) -> None:
    spark = SparkSession.builder.config(conf=SparkConf().set("spark.log.level", "ERROR")).getOrCreate()
    if reader == "regex":
        rows = spark.read.text(path).select(f.regexp_extract("value", REGEX, 1).alias("ip"),
                                            f.regexp_extract("value", REGEX, 2).alias("bytes")).where("ip != ''")
    else:
        schema = ",".join(f"`{name}` string" for name in ACCESS)
        rows = spark.read.csv(path, schema=schema, sep=" ").where("status is not null")
    totals = rows.groupBy("ip").agg(f.expr("coalesce(sum(try_cast(bytes as bigint)), 0)").alias("total"))
    for ip, total in totals.orderBy(f.desc("total"), "ip").limit(10).collect():
        print(ip, total, sep="\t")
    spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
