package dev.stemma.kernels.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What happens to the files on their way to the driver. */
class PtxTest {
  @Test
  void aCallBecomesItsFunctionsBody() {
    String module =
        flatten(
            """
            .func (.reg .f32 %y) shifted(.reg .f32 %x, .reg .f32 %by,
                .reg .pred %stop)
            {
              mov.f32 %y, %x;      // A comment.
              @%stop ret;
              add.f32 %x, %x, %by;
              mov.f32 %y, %x;
              ret;
            }
            @!%p call (%a), shifted, (%a, 0fFF800000, %q);
            """);

    assertThat(module)
        .isEqualTo(
            """
            @%p bra c0_SKIP; // x.ptx:10
            { // x.ptx:10
            .reg .f32 %c0_x; // x.ptx:10
            mov.f32 %c0_x, %a; // x.ptx:10
            .reg .f32 %c0_by; // x.ptx:10
            mov.f32 %c0_by, 0fFF800000; // x.ptx:10
            .reg .f32 %c0_y; // x.ptx:10
            mov.f32 %c0_y, %c0_x; // x.ptx:4
            @%q bra c0_RETURN; // x.ptx:5
            add.f32 %c0_x, %c0_x, %c0_by; // x.ptx:6
            mov.f32 %c0_y, %c0_x; // x.ptx:7
            c0_RETURN: // x.ptx:1
            mov.f32 %a, %c0_y; // x.ptx:10
            } // x.ptx:10
            c0_SKIP: // x.ptx:10
            """);
  }

  @Test
  void aVectorBecomesFourRegisters() {
    String module =
        flatten(
            """
            .reg .v4 .f32 %v;
            ld.global.v4.f32 %v, [%at];
            mov.v4.f32 {%a, %b, %c, %d}, %v;
            mad.lo.s32 %v.z, %tid.x, 2, %vast;
            """);

    assertThat(module.replaceAll(" //.*", ""))
        .isEqualTo(
            """
            .reg .f32 %v_x, %v_y, %v_z, %v_w;
            ld.global.v4.f32 {%v_x, %v_y, %v_z, %v_w}, [%at];
            mov.f32 %a, %v_x;
            mov.f32 %b, %v_y;
            mov.f32 %c, %v_z;
            mov.f32 %d, %v_w;
            mad.lo.s32 %v_z, %tid.x, 2, %vast;
            """);
  }

  @Test
  void whatCannotBeFlattenedIsRefusedByItsLine() {
    assertThatThrownBy(() -> flatten("\ncall missing, ();")).hasMessageStartingWith("x.ptx:2:");
    assertThatThrownBy(() -> flatten(".reg .v4 .f32 %v;\nmov.v4.f32 %v, {%v.y, %v.x, %a, %b};"))
        .hasMessageStartingWith("x.ptx:2:");
  }

  @ParameterizedTest
  @EnumSource
  void theDriverGetsOnlyAscii(Ptx.Variant variant) {
    assertThat(EmulatedCuda.module(variant).chars().max().orElseThrow()).isLessThan(128);
  }

  private static String flatten(String text) {
    return Ptx.module(List.of(new Ptx.Source("x.ptx", text)));
  }
}
