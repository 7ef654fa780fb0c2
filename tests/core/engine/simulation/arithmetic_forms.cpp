#include "tests/core/engine/simulation/arithmetic_forms.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace launchlab::test {
namespace {

using Words = std::vector<std::string>;

/// "a{b,c}{d,}" gives abd, ab, acd and ac.
Words expand(const std::string& pattern) {
  const size_t open = pattern.find('{');
  if (open == std::string::npos) return {pattern};
  const size_t close = pattern.find('}', open);
  Words all;
  for (size_t from = open + 1; from <= close;) {
    const size_t to = pattern.find_first_of(",}", from);
    for (const std::string& rest : expand(pattern.substr(close + 1)))
      all.push_back(fmt::format("{}{}{}", pattern.substr(0, open), pattern.substr(from, to - from), rest));
    from = to + 1;
  }
  return all;
}

/// Counting from the end: 0 is the last.
std::string suffix(std::string name, int position = 0) {
  for (; position > 0; --position) name.resize(name.rfind('.'));
  return name.substr(name.rfind('.') + 1);
}

class Catalogue {
 public:
  /// In `types`, which begin with the result's, "T" is the instruction's last suffix and "D" the one before.
  void add(const std::string& pattern, const Words& types, std::optional<Bound> bound = std::nullopt) {
    std::string operands = "@ %0";
    for (size_t i = 1; i < types.size(); ++i) operands += fmt::format(", %{}", i);
    addWithin(operands + ";", pattern, types, bound);
  }

  void uniform(const std::string& pattern, size_t inputs, std::optional<Bound> bound = std::nullopt) {
    add(pattern, Words(inputs + 1, "T"), bound);
  }

  /// The instruction takes the place of the "@" in `code`.
  void addWithin(const std::string& code, const std::string& pattern, const Words& types,
                 std::optional<Bound> bound = std::nullopt) {
    for (const std::string& name : expand(pattern)) {
      Words actual = types;
      std::ranges::replace(actual, std::string("T"), suffix(name));
      if (std::ranges::count(actual, "D") != 0) std::ranges::replace(actual, std::string("D"), suffix(name, 1));
      m_forms.push_back({std::string(code).replace(code.find('@'), 1, name), actual.front(),
                         Words(actual.begin() + 1, actual.end()), bound});
    }
  }

  [[nodiscard]] const std::vector<Form>& forms() const { return m_forms; }

 private:
  std::vector<Form> m_forms;
};

void addIntegers(Catalogue& all) {
  all.uniform("{add,sub,mul.lo,mul.hi,div,rem,min,max}.{u,s}{16,32,64}", 2);
  all.uniform("{mad.lo,mad.hi,sad}.{u,s}{16,32,64}", 3);
  all.uniform("{abs,neg}.s{16,32,64}", 1);
  all.uniform("{add.sat,sub.sat,min.relu,max.relu}.s32", 2);
  all.uniform("{add,min,max}.{u,s}16x2", 2);
  all.uniform("{min,max}.relu.s16x2", 2);
  all.uniform("mul24.{lo,hi}.{u,s}32", 2);
  all.uniform("mad24.{lo,hi}.{u,s}32", 3);
  all.uniform("{mad,mad24}.hi.sat.s32", 3);
  all.add("mul.wide.{u,s}16", {"b32", "T", "T"});
  all.add("mul.wide.{u,s}32", {"b64", "T", "T"});
  all.add("mad.wide.{u,s}16", {"b32", "T", "T", "b32"});
  all.add("mad.wide.{u,s}32", {"b64", "T", "T", "b64"});
  all.uniform("{dp4a,dp2a.lo,dp2a.hi}.{u,s}32.{u,s}32", 3);
  all.uniform("v{add,sub,avrg,absdiff,min,max}{2,4}.{u32.u32.u32,s32.s32.s32,u32.s32.u32,s32.u32.s32}", 3);
  for (const std::string& name :
       expand("v{add,sub,avrg,absdiff,min,max}{2,4}.{u32.u32.u32,s32.s32.s32,u32.s32.s32}.{sat,add}"))
    all.add(name, Words(4, "b32"));
  all.add("vset{2,4}.{u32.u32,s32.s32,s32.u32}.{eq,ne,lt,le,gt,ge}", Words(4, "b32"));
  all.add("vset{2,4}.{u32.u32,s32.s32}.{ne,lt}.add", Words(4, "b32"));
}

void addCarries(Catalogue& all) {
  const Words two{"T", "T", "T", "pred"};
  const Words three{"T", "T", "T", "T", "pred"};
  all.addWithin("add.cc.u32 t, %3, -1; @ %0, %1, %2;", "addc.{u,s}{32,64}", two);
  all.addWithin("sub.cc.u32 t, 0, %3; @ %0, %1, %2;", "subc.{u,s}{32,64}", two);
  all.addWithin("add.cc.u32 t, %4, -1; @ %0, %1, %2, %3;", "madc.{lo,hi}.{u,s}{32,64}", three);
  for (const std::string& bits : expand("{32,64}")) {
    const auto flagBy = [&](const char* code, const char* reader) {
      return fmt::format("{} {}.u{} %0, 0, 0;", code, reader, bits);
    };
    const std::string types = ".cc.{u,s}" + bits;
    all.addWithin(flagBy("add.cc.u32 t, %3, -1; @ %0, %1, %2;", "addc"), "{add,addc}" + types, two);
    all.addWithin(flagBy("sub.cc.u32 t, 0, %3; @ %0, %1, %2;", "subc"), "{sub,subc}" + types, two);
    all.addWithin(flagBy("add.cc.u32 t, %4, -1; @ %0, %1, %2, %3;", "addc"), "{mad,madc}.{lo,hi}" + types, three);
  }
  // A borrow read as a carry, and the reverse.
  all.addWithin("@ t, %1, %2; addc.u32 %0, 0, 0;", "sub.cc.u32", {"T", "T", "T"});
  all.addWithin("@ t, %1, %2; subc.u32 %0, 0, 0;", "add.cc.u32", {"T", "T", "T"});
}

void addBits(Catalogue& all) {
  all.uniform("{and,or,xor}.b{16,32,64}", 2);
  all.uniform("{not,cnot}.b{16,32,64}", 1);
  all.add("{shl.b,shr.b,shr.u,shr.s}{16,32,64}", {"T", "T", "count"});
  all.add("shf.{l,r}.{clamp,wrap}.b32", {"T", "T", "T", "count"});
  for (const std::string& table : expand("{0x1b,0x80,0x96,0xca,0xe8}"))
    all.addWithin(fmt::format("@ %0, %1, %2, %3, {};", table), "lop3.b32", Words(4, "T"));
  all.add("{popc,clz}.b{32,64}", {"u32", "T"});
  all.add("bfind{,.shiftamt}.{u,s}{32,64}", {"u32", "T"});
  all.uniform("brev.b{32,64}", 1);
  all.add("bfe.{u,s}{32,64}", {"T", "T", "count", "count"});
  all.add("bfi.b{32,64}", {"T", "T", "T", "count", "count"});
  all.add("fns.b32", {"T", "T", "lane", "offset"});
  all.add("bmsk.{clamp,wrap}.b32", {"T", "count", "count"});
  all.add("szext.{clamp,wrap}.{u,s}32", {"T", "T", "count"});
  all.add("prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16}", Words(4, "b32"));
  all.addWithin("setp.ne.u32 p, %1, 0; setp.ne.u32 q, %2, 0; @ r, p, q; selp.u32 %0, 1, 0, r;", "{and,or,xor}.pred",
                {"u32", "pred", "pred"});
  all.addWithin("setp.ne.u32 p, %1, 0; @ r, p; selp.u32 %0, 1, 0, r;", "{not,mov}.pred", {"u32", "pred"});
  all.uniform("mov.{b16,b32,b64,f32,f64}", 1);
  all.addWithin("@ %0, {%1, %2};", "mov.b32", {"T", "b16", "b16"});
  all.addWithin("@ %0, {%1, %2};", "mov.b64", {"T", "b32", "b32"});
  all.addWithin("@ %0, {%1, %2, %3, %4};", "mov.b64", {"T", "b16", "b16", "b16", "b16"});
  all.addWithin("@ {_, %0}, %1;", "mov.b32", {"b16", "T"});
  all.addWithin("@ {t, %0}, %1;", "mov.b64", {"b32", "T"});
  all.addWithin("@ {_, _, %0, _}, %1;", "mov.b64", {"b16", "T"});
}

void addFloats(Catalogue& all) {
  all.uniform("{add,sub,mul}.{rn,rz,rm,rp}{.f32,.ftz.f32,.sat.f32,.ftz.sat.f32,.f64}", 2);
  all.uniform("{add,sub,mul}.{f32,f64}", 2);
  all.uniform("fma.{rn,rz,rm,rp}{.f32,.ftz.f32,.sat.f32,.ftz.sat.f32,.f64}", 3);
  all.uniform("mad.{rn,rz}.{f32,f64}", 3);
  all.uniform("div.{rn,rz,rm,rp}.{f32,ftz.f32,f64}", 2);
  all.uniform("{rcp,sqrt}.{rn,rz,rm,rp}.{f32,ftz.f32,f64}", 1);
  all.uniform("{abs,neg}.{f32,ftz.f32,f64}", 1);
  all.uniform("{min,max}{,.ftz}{,.NaN}{,.xorsign.abs}.{f32,f16,f16x2}", 2);
  all.uniform("{min,max}{,.NaN}{,.xorsign.abs}.{bf16,bf16x2}", 2);
  all.uniform("{min.f64,max.f64,copysign.f32,copysign.f64}", 2);
  all.uniform("{add,sub,mul}{,.ftz}{,.sat}.{f16,f16x2}", 2);
  all.uniform("{add,sub,mul}{,.rn}.{bf16,bf16x2}", 2);
  all.uniform("fma.rn{,.ftz}{,.sat,.relu}.{f16,f16x2}", 3);
  all.uniform("fma.rn{,.relu}.{bf16,bf16x2}", 3);
  all.uniform("{abs,neg}.{f16,f16x2,ftz.f16,ftz.f16x2,bf16,bf16x2}", 1);
}

void addApproximations(Catalogue& all) {
  all.uniform("div.{approx,full}{,.ftz}.f32", 2, Bound{.ulps = 2});
  all.uniform("rcp.approx{,.ftz}.f32", 1, Bound{.ulps = 1});
  all.uniform("sqrt.approx{,.ftz}.f32", 1, Bound{.relative = 0x1p-23});
  all.uniform("rsqrt.approx{,.ftz}.f32", 1, Bound{.relative = std::exp2(-22.9)});
  all.add("{sin,cos}.approx{,.ftz}.f32", {"T", "angle"}, Bound{.absolute = std::exp2(-20.5)});
  all.uniform("lg2.approx{,.ftz}.f32", 1, Bound{.relative = 0x1p-22, .absolute = 0x1p-22});
  all.uniform("ex2.approx{,.ftz}.f32", 1, Bound{.ulps = 2});
  all.uniform("tanh.approx.f32", 1, Bound{.relative = 0x1p-11});
  all.uniform("ex2.approx.{f16,f16x2}", 1, Bound{.ulps = 1, .relative = std::exp2(-9.9)});
  all.uniform("ex2.approx.ftz.{bf16,bf16x2}", 1, Bound{.relative = 0x1p-7});
  all.uniform("tanh.approx.{f16,f16x2}", 1, Bound{.absolute = std::exp2(-10.987)});
  all.uniform("tanh.approx.{bf16,bf16x2}", 1, Bound{.absolute = 0x1p-8});
  // The ISA gives these no bound: one unit in the last place that they compute.
  all.uniform("{rcp,rsqrt}.approx.ftz.f64", 1, Bound{.ulps = uint64_t{1} << 32});
  all.uniform("rsqrt.approx.f64", 1, Bound{.ulps = 1});
}

void addComparisons(Catalogue& all) {
  const std::string floatTests = "{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}";
  const std::string one = "@ p, %1, %2; selp.u32 %0, 1, 0, p;";
  const std::string both = "selp.u32 t, 2, 0, q; selp.u32 %0, 1, 0, p; or.b32 %0, %0, t;";
  const Words two{"u32", "T", "T"};
  all.addWithin(one, "setp.{eq,ne,lt,le,gt,ge}.{u,s}{16,32,64}", two);
  all.addWithin(one, "setp.{lo,ls,hi,hs}.u{16,32,64}", two);
  all.addWithin(one, "setp.{eq,ne}.b{16,32,64}", two);
  all.addWithin(one, "setp." + floatTests + ".{f32,ftz.f32,f64,f16,bf16}", two);
  all.addWithin("@ p|q, %1, %2; " + both, "setp.{eq,lt,geu,nan}.{f32,f16x2,ftz.f16x2,bf16x2}", two);
  all.addWithin("setp.ne.u32 r, %3, 0; @ p|q, %1, %2, !r; " + both, "setp.lt.{and,or,xor}.{s32,u64,f32,f16x2}",
                {"u32", "T", "T", "pred"});
  all.add("set.{eq,lt}.{u32,s32,f32}.{u16,s32,u64,f32,f64}", {"D", "T", "T"});
  all.add("set.{le,gtu}.{f16.f32,f16.f16,u16.f16,s32.f16,ftz.f16.f16,ftz.u32.f32,bf16.f32,u16.bf16,u32.bf16}",
          {"D", "T", "T"});
  all.add("set.{eq,ltu}.{f16x2.f16x2,u32.f16x2,bf16x2.bf16x2,s32.bf16x2}", {"D", "T", "T"});
  all.addWithin("setp.ne.u32 r, %3, 0; @ %0, %1, %2, r;", "set.gt.{and,or,xor}.{u32.s32,f32.f32,f16x2.f16x2}",
                {"D", "T", "T", "pred"});
  all.addWithin("setp.ne.u32 r, %3, 0; @ %0, %1, %2, r;", "selp.{b16,s32,u64,f32,f64}", {"T", "T", "T", "pred"});
  all.add("slct.{b16,u32,f32,f64}.{s32,f32}", {"D", "D", "D", "T"});
  all.add("slct.ftz.u32.f32", {"D", "D", "D", "T"});
  all.addWithin("@ p, %1; selp.u32 %0, 1, 0, p;", "testp.{finite,infinite,number,notanumber,normal,subnormal}.f{32,64}",
                {"u32", "T"});
}

void addConversions(Catalogue& all) {
  const auto convert = [&](const std::string& pattern) { all.add("cvt" + pattern, {"D", "T"}); };
  convert(".{u,s}{8,16,32,64}.{u,s}{8,16,32,64}");
  convert(".sat.{u,s}8.{u,s}{16,32,64}");
  convert(".sat.{u,s}16.{u,s}{32,64}");
  convert(".sat.{u,s}32.{u,s}64");
  convert(".sat.{u8.s8,s8.u8,u16.s8,u16.s16,s16.u16,u32.s16,u32.s32,s32.u32,u64.s32,u64.s64,s64.u64}");
  // Registers wider than the types.
  all.add("cvt.{u,s}{8,16}.{u,s}{8,32}", {"b32", "b32"});
  all.add("cvt.rzi.{u,s}{8,16}.f32", {"b32", "T"});
  convert(".{rn,rz,rm,rp}.{f16,f32,f64,bf16}.{u,s}{16,32,64}");
  convert(".rn.{f16,f32,f64}.{u,s}8");
  convert(".rn.sat.{f16,f32,f64}.{s32,u64}");
  convert(".{rni,rzi,rmi,rpi}.{u,s}{8,16,32,64}.{f16,f32,f64}");
  convert(".{rni,rzi,rmi,rpi}.{u,s}{16,32,64}.bf16");
  convert(".{rmi,rpi}.ftz.{u,s}{16,32,64}.f32");
  convert(".rzi.sat.{u8,s32}.{f32,f64}");
  convert("{,.rni,.rzi,.rmi,.rpi}.{f16.f16,bf16.bf16,f32.f32,ftz.f32.f32,sat.f32.f32,f64.f64,sat.f64.f64}");
  convert(".{rn,rz,rm,rp}.{f16.f32,ftz.f16.f32,sat.f16.f32,bf16.f32,ftz.bf16.f32,f16.f64,bf16.f64}");
  convert(".{rn,rz,rm,rp}{,.ftz,.sat}.f32.f64");
  convert(".{rn,rz}.{f16.bf16,bf16.f16}");
  convert("{,.ftz,.sat}.{f32.f16,f64.f32}");
  convert(".{f64.f16,f64.bf16,f32.bf16,ftz.f32.bf16,sat.f16.f16,ftz.sat.f32.f32}");
  convert(".{rn,rz}{.relu,.satfinite,.relu.satfinite}.{f16,bf16}.f32");
  convert(".{rna,rna.satfinite,rn,rz,rn.relu,rz.relu}.tf32.f32");
  all.add("cvt.{rn,rz}{,.relu}{,.satfinite}.{f16x2,bf16x2}.f32", {"D", "T", "T"});
  all.add("cvt.pack.sat.{u,s}16.s32", {"b32", "T", "T"});
  all.add("cvt.pack.sat.{u,s}8.s32.b32", {"b32", "D", "D", "T"});
}

void addSmallConversions(Catalogue& all) {
  all.add("cvt.rn.satfinite{,.relu}.{e4m3,e5m2}x2.f32", {"b16", "T", "T"});
  all.add("cvt.rn.satfinite{,.relu}.{e4m3,e5m2}x2.f16x2", {"b16", "T"});
  all.add("cvt.rn{,.relu}.f16x2.{e4m3,e5m2}x2", {"D", "b16"});
  all.add("cvt.pack.sat.{u,s}{4,2}.s32.b32", {"b32", "D", "D", "T"});
}

void addVideo(Catalogue& all) {
  const Words two(3, "b32");
  const Words three(4, "b32");
  const std::string signs = "{u32.u32.u32,s32.s32.s32,u32.s32.u32,s32.u32.s32}";
  const std::string plain = "v{add,sub,absdiff,min,max}." + signs;
  all.add(plain + "{,.sat}", two);
  all.add("v{add,sub,absdiff}." + signs + "{.add,.min,.sat.add,.sat.max}", three);
  all.addWithin("@ %0, %1.b1, %2.h1;", plain, two);
  all.addWithin("@ %0, %1.h0, %2.b3, %3;", "v{sub,min}." + signs + ".{min,sat.max}", three);
  all.addWithin("@ %0.b2, %1.b0, %2.b2, %3;", "v{add,sub}." + signs + "{,.sat}", three);
  all.addWithin("@ %0.h1, %1, %2.h0, %3;", "v{add,max}." + signs + "{,.sat}", three);
  for (const std::string& part : expand("{b0,b1,b3,h0}"))
    all.addWithin(fmt::format("@ %0.{}, %1, %2.h1, %3;", part), "v{sub,absdiff,min}.{u32.u32.u32,s32.s32.s32}{,.sat}",
                  three);
  const std::string shifts = "vsh{l,r}.{u,s}32.{u,s}32.u32{,.sat}";
  all.add(shifts + ".{clamp,wrap}", {"b32", "b32", "count"});
  all.addWithin("@ %0, %1.h1, %2.b0, %3;", shifts + ".wrap.{add,max}", {"b32", "b32", "count", "b32"});
  all.addWithin("@ %0.h0, %1.b1, %2, %3;", "vsh{l,r}.{u,s}32.{u,s}32.u32.clamp", {"b32", "b32", "count", "b32"});
  all.add("vset.{u32.u32,s32.s32,s32.u32}.{eq,ne,lt,le,gt,ge}", two);
  all.addWithin("@ %0, %1.h0, %2.b1, %3;", "vset.{u32.s32,s32.s32}.lt.{add,min,max}", three);
  all.addWithin("@ %0.b1, %1, %2, %3;", "vset.s32.s32.ge", three);
  all.add("vmad." + signs + "{,.po}{,.sat}{,.shr7,.shr15}", three);
  for (const char* operands : {"%1.h0, %2.b1, %3", "-%1, %2, %3", "%1, %2, -%3", "-%1.h1, -%2.h0, -%3"})
    all.addWithin(fmt::format("@ %0, {};", operands), "vmad." + signs + "{,.sat}{,.shr7}", three);
  const std::string packed = ".{u32.u32.u32,s32.s32.u32}{,.sat,.add}";
  all.addWithin("@ %0.h1, %1.h21, %2.h03, %3;", "v{sub,avrg}2" + packed, three);
  all.addWithin("@ %0.b310, %1.b7250, %2.b1146, %3;", "v{add,absdiff}4" + packed, three);
  all.addWithin("@ %0.h0, %1.h13, %2, %3;", "vset2.s32.u32.lt{,.add}", three);
  all.addWithin("@ %0.b20, %1, %2.b0123, %3;", "vset4.u32.s32.ge{,.add}", three);
}

void addRareForms(Catalogue& all) {
  const Words logic{"T", "T", "T", "T", "pred"};
  all.addWithin("setp.ne.u32 q, %4, 0; @ %0|p, %1, %2, %3, 0x80, q; @p not.b32 %0, %0;", "lop3.{or,and}.b32", logic);
  all.uniform("fma.rn.oob{,.relu}.{f16,f16x2,bf16,bf16x2}", 3);
  for (const char* operands : {"t, %2, %3", "%2, t, %3", "%2, %3, t"})
    all.addWithin(fmt::format("or.b32 t, %1, 0x7ff77ff7; and.b32 t, t, 0xfff7fff7; @ %0, {};", operands),
                  "fma.rn.oob.{f16x2,bf16x2}", Words(4, "T"));
  all.addWithin(".reg .b128 w; .reg .b64 u; @ w, {%1, %2}; mov.b128 {u, %0}, w; sub.u64 %0, %0, u;", "mov.b128",
                Words(3, "b64"));
  // The cell holds the first operand, and then the result.
  const std::string halves = ".reg .b16 u, v; st.b32 [%3], %1; mov.b32 {u, v}, %2; @ [%3], {u, v}; ld.b32 %0, [%3];";
  all.addWithin(halves, "red.global.{add,min,max}.noftz.v2.f16", {"b32", "f16x2", "f16x2", "cell"});
  all.addWithin(halves, "red.global.{add,min,max}.noftz.v2.bf16", {"b32", "bf16x2", "bf16x2", "cell"});
  all.addWithin("st.v2.b32 [%3], {%1, %2}; @ [%3], {%2, %1}; ld.b64 %0, [%3];",
                "red.global.{add.v2.f32,add.noftz.v2.f16x2,min.noftz.v2.f16x2,max.noftz.v2.bf16x2}",
                {"b64", "T", "T", "cell"});
}

}  // namespace

std::vector<Form> arithmeticForms() {
  Catalogue all;
  for (const auto add : {addIntegers, addCarries, addBits, addFloats, addApproximations, addComparisons, addConversions,
                         addSmallConversions, addVideo, addRareForms})
    add(all);
  return all.forms();
}

}  // namespace launchlab::test
