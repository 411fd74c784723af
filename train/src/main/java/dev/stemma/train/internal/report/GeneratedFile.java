package dev.stemma.train.internal.report;

import dev.stemma.tensor.internal.files.Disk;
import dev.stemma.tensor.internal.files.Sha256;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;

/**
 * A Markdown or SVG file that a run writes, and a user may edit or have written. Its last line is a
 * checksum of the rest, and only a file that still matches its own is ever replaced or removed.
 */
public enum GeneratedFile {
  MODEL_CARD("README.md", "MODEL_CARD.md"),
  CURVES("curves.svg", "curves.new.svg");

  private static final String MARK = "<!-- Stemma replaces this file unless it has been edited: ";
  private static final long LARGEST = 16 << 20;

  private final String usual;
  private final String otherwise;

  GeneratedFile(String usual, String otherwise) {
    this.usual = usual;
    this.otherwise = otherwise;
  }

  /** Takes the first of its names that is free, and returns that. With none, it is not written. */
  public String write(Path folder, String text) {
    remove(folder);
    for (String name : List.of(usual, otherwise)) {
      if (Files.notExists(folder.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
        Disk.write(folder.resolve(name), marked(text));
        return name;
      }
    }
    return usual;
  }

  /** Removes it unless it is the user's. */
  public void remove(Path folder) {
    for (Path file : List.of(folder.resolve(usual), folder.resolve(otherwise))) {
      try {
        if (isUnedited(file)) {
          Files.delete(file);
        }
      } catch (IOException e) {
        throw Disk.cannotWrite(file, e);
      }
    }
  }

  private static boolean isUnedited(Path file) throws IOException {
    if (!Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
        || !Files.isReadable(file)
        || Files.size(file) > LARGEST) {
      return false;
    }
    String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    int mark = text.lastIndexOf(MARK);
    return mark >= 0 && text.equals(marked(text.substring(0, mark)));
  }

  private static String marked(String text) {
    Sha256 sum = new Sha256();
    sum.add(text);
    return text + MARK + sum.finish().substring(0, 16) + " -->\n";
  }
}
