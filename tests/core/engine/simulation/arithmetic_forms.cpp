#include "tests/core/engine/simulation/arithmetic_forms.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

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

uint64_t ones(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

/// How the bits of one element are laid out. Integers have no fraction.
struct Layout {
  unsigned bits;
  unsigned fraction;

  [[nodiscard]] uint64_t sign() const { return uint64_t{1} << (bits - 1); }
  [[nodiscard]] uint64_t infinity() const { return ones(bits - 1) & ~ones(fraction); }
  [[nodiscard]] int bias() const { return static_cast<int>(ones(bits - fraction - 2)); }
  /// Kept within the format's range.
  [[nodiscard]] uint64_t power(int exponent) const {
    return static_cast<uint64_t>(std::clamp(exponent + bias(), 0, 2 * bias())) << fraction;
  }
  [[nodiscard]] double magnitude(uint64_t value) const {
    const auto field = static_cast<int>((value & infinity()) >> fraction);
    const uint64_t digits = (value & ones(fraction)) | (field != 0 ? uint64_t{1} << fraction : 0);
    return std::ldexp(static_cast<double>(digits), std::max(field, 1) - bias() - static_cast<int>(fraction));
  }
};

Layout layoutOf(const std::string& type) {
  if (type.starts_with("bf16")) return {16, 7};
  if (type.starts_with("f16")) return {16, 10};
  if (type == "f32" || type == "angle") return {32, 23};
  if (type == "f64") return {64, 52};
  return {type.ends_with("x2") ? 16 : registerBits(type), 0};
}

std::vector<uint64_t> edgesOf(Layout layout) {
  const uint64_t sign = layout.sign();
  std::vector<uint64_t> edges;
  if (layout.fraction == 0) {
    for (const uint64_t value :
         std::initializer_list<uint64_t>{1, 2, 3, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x800000, 0x1000001,
                                         0x80000000, 0xffffffff, sign - 1})
      edges.insert(edges.end(), {value, 0 - value});
    edges.insert(edges.end(), {0, sign});
    return edges;
  }
  const uint64_t unit = uint64_t{1} << layout.fraction;
  const uint64_t one = layout.power(0);
  const uint64_t infinity = layout.infinity();
  for (const uint64_t value : {uint64_t{0}, uint64_t{1}, unit - 1, unit, layout.power(-1), one - 1, one, one + 1,
                               one + unit / 2, layout.power(1) + unit / 4, layout.power(31), layout.power(63),
                               infinity - 1, infinity, infinity + 5, infinity + unit / 2 + unit / 8 + 2})
    edges.insert(edges.end(), {value, value | sign});
  return edges;
}

/// Uses the engine's raw output, since the standard distributions differ between libraries.
uint64_t randomValue(Layout layout, const std::vector<uint64_t>& edges, std::mt19937_64& random) {
  const auto below = [&](uint64_t limit) { return static_cast<unsigned>(random() % limit); };
  uint64_t value = random();
  // Runs of zeros and ones make ties and carries.
  if (below(2) == 0) {
    const uint64_t run = ones(below(layout.fraction == 0 ? layout.bits : layout.fraction + 1));
    value = below(3) == 0 ? value | run : value & ~run;
  }
  const unsigned kind = below(8);
  if (kind == 0) return edges[below(edges.size())];
  if (kind <= 2) return value;
  if (layout.fraction == 0) {
    value = (value & ones(layout.bits)) >> below(layout.bits);
    return kind == 3 ? 0 - value : value;
  }
  // Around the limits of the narrower types, or else around 1.
  constexpr std::array limits{-1022, -149, -133, -126, -24, -14, 7, 15, 23, 31, 52, 63, 127, 1023};
  const int centre = kind <= 5 ? limits[below(limits.size())] : 0;
  const int spread = kind == 7 ? 12 : 2;
  return (value & ~layout.infinity()) | layout.power(centre - spread + static_cast<int>(below(2 * spread + 1)));
}

/// Operands whose product, quotient, reciprocal or conversion to f32 is close to the least normal number.
uint64_t nearUnderflow(Layout layout, size_t input, std::mt19937_64& random) {
  const uint64_t sign = random() & layout.sign();
  const uint64_t step = random() % 7 - 3;
  const uint64_t kind = random() % 4;
  if (input == 1) return sign | (layout.power(0) + step);
  if (input > 1) return sign;
  if (kind == 0) return sign | (layout.power(layout.bias() - 1) + step);
  if (kind == 1 && layout.bits == 64) return sign | (layout.power(-126) + (step << 28) + (random() % 2 << 27));
  return sign | (layout.power(1 - layout.bias()) + step);
}

uint64_t restricted(const std::string& type, uint64_t value, uint64_t random) {
  if (type == "pred") return random & 1;
  if (type == "lane") return random % 32;
  if (type == "offset") return random % 65 - 32;
  if (type == "count") return random % 4 == 0 ? value : random / 4 % 70;
  // The ISA's tightest bound holds within a turn of zero.
  const uint64_t size = value & ones(31);
  if (type == "angle" && size > 0x40c90fda && size < 0x7f800000) return (value & 0x803fffff) | 0x40800000;
  return value;
}

bool withinBound(const Bound& bound, Layout layout, uint64_t a, uint64_t b) {
  if (a == b) return true;
  const uint64_t sizeA = a & ~layout.sign();
  const uint64_t sizeB = b & ~layout.sign();
  if (sizeA >= layout.infinity() || sizeB >= layout.infinity() || sizeA + sizeB == 0) return false;
  const double x = layout.magnitude(a);
  const double y = layout.magnitude(b);
  if (((a ^ b) & layout.sign()) != 0) return x + y <= bound.absolute;
  return std::max(sizeA, sizeB) - std::min(sizeA, sizeB) <= bound.ulps ||
         std::abs(x - y) <= std::max(bound.absolute, bound.relative * std::max(x, y));
}

}  // namespace

std::vector<Form> arithmeticForms() {
  Catalogue all;
  for (const auto add :
       {addIntegers, addCarries, addBits, addFloats, addApproximations, addComparisons, addConversions})
    add(all);
  return all.forms();
}

unsigned registerBits(const std::string& type) {
  if (type.ends_with("64")) return 64;
  return type.ends_with("16") || type.ends_with('8') ? 16 : 32;
}

std::vector<uint64_t> operandsOf(const std::string& type) {
  const Layout layout = layoutOf(type);
  const std::vector<uint64_t> edges = edgesOf(layout);
  std::mt19937_64 random(1);
  std::vector<uint64_t> operands(mostInputs * operandCount);
  for (size_t row = 0; row < operandCount; ++row) {
    // One row in four takes the next pair of edges, in a scattered order.
    const size_t pair = row / 4 * 333 % (edges.size() * edges.size());
    const std::array chosen{pair % edges.size(), pair / edges.size(), random() % edges.size(), random() % edges.size()};
    for (size_t input = 0; input < mostInputs; ++input) {
      uint64_t value = (row % 4 == 0 ? edges[chosen[input]] : randomValue(layout, edges, random)) & ones(layout.bits);
      if (row % 16 == 1 && layout.fraction != 0) value = nearUnderflow(layout, input, random);
      if (type.ends_with("x2")) value |= randomValue(layout, edges, random) << 16;
      operands[input * operandCount + row] = restricted(type, value, random()) & ones(registerBits(type));
    }
  }
  return operands;
}

bool agree(const Form& form, uint64_t simulated, uint64_t real) {
  if (!form.bound) return simulated == real;
  const Layout layout = layoutOf(form.result);
  for (unsigned at = 0; at < registerBits(form.result); at += layout.bits) {
    if (!withinBound(*form.bound, layout, simulated >> at & ones(layout.bits), real >> at & ones(layout.bits)))
      return false;
  }
  return true;
}

}  // namespace launchlab::test
