package dev.stemma.transformer.internal.tokenizer;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.exc.InvalidTypeIdException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Binds JSON to records. An unknown type or option is refused, since it could change the pieces.
 */
final class Binding {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
          .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
          .registerSubtypes(Components.NormalizerSpec.class.getPermittedSubclasses())
          .registerSubtypes(Components.PreTokenizerSpec.class.getPermittedSubclasses())
          .registerSubtypes(Components.PostProcessorSpec.class.getPermittedSubclasses())
          .build();

  private Binding() {}

  static <T> T bind(JsonNode json, Class<T> type) throws IOException {
    try {
      return MAPPER.treeToValue(json, type);
    } catch (JsonMappingException e) {
      String place =
          e.getPath().stream()
              .map(
                  step ->
                      FileFault.shorten(
                          Objects.toString(step.getFieldName(), "" + step.getIndex())))
              .collect(Collectors.joining("."));
      throw switch (e) {
        case InvalidTypeIdException unknown when unknown.getTypeId() != null ->
            FileFault.unsupported(
                place + " " + FileFault.quote(unknown.getTypeId()), "another type there");
        case UnrecognizedPropertyException _ ->
            FileFault.unsupported("the option " + place, "no such option");
        case MismatchedInputException wrong when wrong.getTargetType() == Boolean.class ->
            FileFault.damaged(place + " must be true or false");
        default -> FileFault.damaged(place + " is missing or has the wrong type");
      };
    }
  }
}
