package dev.stemma.spark.internal.job;

import dev.stemma.parser.Input;
import dev.stemma.parser.InputFormat;
import dev.stemma.tensor.InvalidInputException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.hadoop.fs.Path;
import org.apache.spark.Partitioner;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Files as partitions, one for each shard. A task reads each file from start to end, and a shuffle
 * spreads the shards. So an archive is parsed on all executors too, and lines keep their numbers.
 */
record ShardedCorpus(Storage storage, List<CorpusFile> files, long shardBytes) {
  static ShardedCorpus survey(
      JavaSparkContext context,
      Storage storage,
      List<Path> paths,
      InputFormat format,
      @Nullable Charset charset,
      long shardBytes) {
    String encoding = charset == null ? null : charset.name();
    List<CorpusFile> files =
        context
            .parallelize(paths, paths.size())
            .map(path -> CorpusFile.survey(storage, path, format, encoding, shardBytes))
            .collect();
    return new ShardedCorpus(storage, List.copyOf(files), shardBytes);
  }

  List<Shard> shards() {
    List<Shard> shards = new ArrayList<>();
    for (CorpusFile file : files) {
      file.firstLines().forEach(line -> shards.add(new Shard(shards.size(), file, line)));
    }
    return shards;
  }

  /** Partition {@code n} has the bytes of shard {@code n}, in order. */
  JavaRDD<byte[]> blocks(JavaSparkContext context) {
    List<Shard> shards = shards();
    List<Shard> firsts = shards.stream().filter(shard -> shard.firstLine() == 1).toList();
    // The closure must not hold all the files.
    Storage from = storage;
    long size = shardBytes;
    return context
        .parallelize(firsts, firsts.size())
        .<Long, byte[]>flatMapToPair(first -> new KeyedBlocks(from, first, size))
        .repartitionAndSortWithinPartitions(new ByShard(shards.size()))
        .values();
  }

  /** A key's upper half is the shard, and its lower half counts the blocks of the file. */
  private static final class ByShard extends Partitioner {
    private static final long serialVersionUID = 1L;

    private final int shards;

    ByShard(int shards) {
      this.shards = shards;
    }

    @Override
    public int numPartitions() {
      return shards;
    }

    @Override
    public int getPartition(Object key) {
      return (int) ((Long) key >>> Integer.SIZE);
    }
  }

  /** The second reading of a file, which must agree with the first. */
  private static final class KeyedBlocks implements Iterator<Tuple2<Long, byte[]>> {
    private final Shard first;
    private final Cutter cutter;
    private Cutter.@Nullable Block next;
    private long blocks;
    private long bytes;

    KeyedBlocks(Storage storage, Shard first, long shardBytes) throws IOException {
      Input.Content source = storage.open(first.file().path(), first.file().charset()).content();
      TaskEnd.close(source.bytes());
      this.first = first;
      this.cutter = new Cutter(source, first.file().format(), shardBytes);
      advance();
    }

    @Override
    public boolean hasNext() {
      return next != null;
    }

    @Override
    public Tuple2<Long, byte[]> next() {
      Cutter.Block block = next;
      if (block == null) {
        throw new NoSuchElementException();
      }
      bytes += block.bytes().length;
      advance();
      long shard = (long) first.number() + block.shard();
      return new Tuple2<>((shard << Integer.SIZE) | blocks++, block.bytes());
    }

    private void advance() {
      CorpusFile file = first.file();
      next = cutter.next();
      boolean same =
          next == null
              ? bytes == file.bytes()
              : next.shard() < file.firstLines().size()
                  && next.firstLine() == file.firstLines().get(next.shard());
      if (!same) {
        throw new InvalidInputException(
            file.name()
                + ": it changed while the job ran. Wait until it is complete, and start again.");
      }
    }
  }
}
