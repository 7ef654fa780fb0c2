#include <cstdlib>

#include "core/cuda/source/operators.h"
#include "core/cuda/source/preprocessor.h"

namespace launchlab::cuda::source {
namespace {

class Condition {
 public:
  explicit Condition(const Words& words) : m_words(words) {}

  uint64_t value() {
    const uint64_t condition = binary(1);
    if (peek() != "?") return condition;
    ++m_at;
    const uint64_t yes = value();
    ++m_at;
    const uint64_t no = value();
    return condition != 0 ? yes : no;
  }

 private:
  [[nodiscard]] std::string_view peek(size_t ahead = 0) const {
    return m_at + ahead < m_words.size() ? m_words[m_at + ahead].text : std::string_view();
  }

  uint64_t binary(int weakest) {
    for (uint64_t left = operand();;) {
      std::string sign(peek());
      if (sign == "or" || sign == "and") sign = sign == "or" ? "||" : "&&";
      const bool shifts = (sign == "<" || sign == ">") && peek(1) == sign;
      if (shifts) sign += peek();
      const int precedence = precedenceOf(sign);
      if (precedence < weakest) return left;
      m_at += shifts ? 2 : 1;
      left = applyOperator(sign, left, binary(precedence + 1));
    }
  }

  uint64_t operand() {
    std::string word(peek());
    ++m_at;
    if (word == "!" || word == "not") return operand() == 0 ? 1 : 0;
    if (word == "-") return 0 - operand();
    if (word == "+") return operand();
    if (word == "~") return ~operand();
    if (word == "(") {
      const uint64_t inner = value();
      ++m_at;
      return inner;
    }
    if (peek() == "(") operand();  // __has_feature(x) and the like
    if (word.size() == 3 && word[0] == '\'') return static_cast<unsigned char>(word[1]);
    std::erase(word, '\'');
    if (word.starts_with("0b")) return std::strtoull(word.c_str() + 2, nullptr, 2);
    return word == "true" ? 1 : std::strtoull(word.c_str(), nullptr, 0);
  }

  const Words& m_words;
  size_t m_at = 0;
};

}  // namespace

bool isTrue(const Words& condition) {
  constexpr size_t longest = 4000;  // bounds the recursion
  return condition.size() <= longest && Condition(condition).value() != 0;
}

}  // namespace launchlab::cuda::source
