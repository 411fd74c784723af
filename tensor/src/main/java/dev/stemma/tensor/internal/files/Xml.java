package dev.stemma.tensor.internal.files;

/** Keeps text from being read as markup. */
public final class Xml {
  private Xml() {}

  /** For an element's content, or an attribute in double quotes. */
  public static String escaped(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }
}
