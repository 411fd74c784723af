package dev.stemma.parser.internal.segment;

import java.util.List;
import java.util.NavigableSet;

/**
 * What a segmenter knows besides what its network has learnt. Expansions are named by their place.
 *
 * @param shapes those that its treebank does not contradict
 * @param certain cuts at an apostrophe that the treebank makes wherever they fit, such as n't
 * @param unproductive cuts that it makes in few of the words that they fit, such as a bare s
 * @param cutForms the only tokens, as keys, to which the unproductive cuts apply
 * @param ambiguousForms those of them that the treebank also leaves whole
 */
public record Conventions(
    List<Shape> shapes,
    WordLists words,
    List<Integer> certain,
    NavigableSet<Integer> unproductive,
    NavigableSet<String> cutForms,
    NavigableSet<String> ambiguousForms) {}
