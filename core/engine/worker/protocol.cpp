#include "core/engine/worker/protocol.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/engine/run/job.h"

namespace launchlab::engine {
namespace {

constexpr uint32_t magicWord = 0x62616C6C;

struct FrameHeader {
  uint32_t magic;
  uint16_t type;
  uint16_t attachments;
};

bool sendPart(const Descriptor& channel, std::string_view bytes) {
  const uint64_t size = bytes.size();
  return channel.writeAll({reinterpret_cast<const char*>(&size), sizeof size}) && channel.writeAll(bytes);
}

bool receivePart(const Descriptor& channel, std::string& bytes) {
  uint64_t size = 0;
  if (!channel.readExactly({reinterpret_cast<char*>(&size), sizeof size})) return false;
  // The length may be damaged, so memory grows only with what has really arrived.
  constexpr uint64_t takenOnTrust = 4 << 20;
  while (bytes.size() < size) {
    const size_t arrived = bytes.size();
    bytes.resize(std::min(size, std::max(takenOnTrust, 8 * arrived)));
    if (!channel.readExactly(std::span(bytes).subspan(arrived))) return false;
  }
  return true;
}

Wire bodyFrom(std::string_view bytes) {
  try {
    return fromBinary(bytes);
  } catch (const Wire::exception&) {
    throw UnsupportedError("A damaged message arrived on the worker's channel.");
  }
}

}  // namespace

std::vector<std::string*> bulkOf(Execution& execution) {
  if (std::optional<Recording>& recording = execution.recording) {
    std::vector<std::string*> bulk{&recording->steps.bytes, &recording->changes.bytes, &recording->accesses.bytes,
                                   &recording->pool.bytes};
    for (DebugArray& array : recording->arrays) bulk.push_back(&array.contents);
    return bulk;
  }
  std::optional<AccessLog>& log = execution.accessLog;
  if (!log) return {};
  return {&log->writers.groups, &log->writers.irregular, &log->readers.groups, &log->readers.irregular};
}

bool send(const Descriptor& channel, const Message& message) {
  const FrameHeader header{magicWord, static_cast<uint16_t>(message.type),
                           static_cast<uint16_t>(message.attachments.size())};
  return channel.writeAll({reinterpret_cast<const char*>(&header), sizeof header}) &&
         sendPart(channel, toBinary(message.body)) &&
         std::all_of(message.attachments.begin(), message.attachments.end(),
                     [&](const std::string& bytes) { return sendPart(channel, bytes); });
}

std::optional<Message> receive(const Descriptor& channel) {
  FrameHeader header{};
  if (!channel.readExactly({reinterpret_cast<char*>(&header), sizeof header})) return std::nullopt;
  if (header.magic != magicWord || header.type > static_cast<uint16_t>(MessageType::GaveUp))
    throw UnsupportedError("Something other than launchlab's protocol arrived on the worker's channel.");
  std::string body;
  if (!receivePart(channel, body)) return std::nullopt;
  Message message{static_cast<MessageType>(header.type), bodyFrom(body)};
  message.attachments.resize(header.attachments);
  for (std::string& bytes : message.attachments)
    if (!receivePart(channel, bytes)) return std::nullopt;
  return message;
}

}  // namespace launchlab::engine
