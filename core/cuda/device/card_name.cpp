#include "core/cuda/device/card_name.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "core/base/text.h"

namespace launchlab::cuda {
namespace {

/// Any card's name may have these, or lack them.
constexpr std::string_view brandWords = "nvidia geforce tesla gpu generation edition with design";
/// At the start of a name, these tell cards apart only when they are given: there is no GTX 4090.
constexpr std::string_view seriesWords = "rtx gtx";
constexpr std::string_view variantWords = "ti super laptop max d sff pro";

struct NameWord {
  std::string text;
  bool isUsed = false;
};

std::vector<NameWord> wordsOfName(std::string_view name) {
  std::string spaced = lowerCase(name);
  std::ranges::replace_if(spaced, std::not_fn(isLetterOrDigit), ' ');
  std::vector<NameWord> words;
  for (const std::string_view word : split(spaced, ' '))
    if (!word.empty() && !isListed(word, brandWords)) words.push_back({std::string(word)});
  for (const std::string_view word : split(brandWords, ' ')) words.push_back({std::string(word)});
  return words;
}

std::vector<std::string_view> spellingsOf(std::string_view word) {
  if (word == "laptop") return {word, "mobile", "notebook"};
  if (word.size() == 4 && word.starts_with("sxm")) return {word, "sxm"};
  return {word};
}

NameMatch matchOfUsed(const std::vector<NameWord>& words) {
  NameMatch match = NameMatch::Whole;
  bool saysAnything = false;
  for (const NameWord& word : words) {
    if (isListed(word.text, brandWords)) continue;
    saysAnything = saysAnything || word.isUsed;
    if (word.isUsed || (&word == words.data() && isListed(word.text, seriesWords))) continue;
    if (isListed(word.text, variantWords)) return NameMatch::None;
    match = NameMatch::Part;
  }
  return saysAnything ? match : NameMatch::None;
}

/// `tries` bounds the search, since the names of one's own cards may repeat a word many times.
NameMatch spellWith(std::string_view rest, std::vector<NameWord>& words, int& tries) {
  if (rest.empty()) return matchOfUsed(words);
  NameMatch best = NameMatch::None;
  for (NameWord& word : words)
    for (const std::string_view spelling : spellingsOf(word.text)) {
      if (word.isUsed || !rest.starts_with(spelling) || --tries < 0) continue;
      word.isUsed = true;
      best = std::max(best, spellWith(rest.substr(spelling.size()), words, tries));
      word.isUsed = false;
    }
  return best;
}

}  // namespace

std::string comparableName(std::string_view name) {
  std::string letters = lowerCase(name);
  std::erase_if(letters, std::not_fn(isLetterOrDigit));
  return letters;
}

NameMatch matchCardName(std::string_view asked, std::string_view card) {
  std::vector<NameWord> words = wordsOfName(card);
  int tries = 200;
  return spellWith(comparableName(asked), words, tries);
}

}  // namespace launchlab::cuda
