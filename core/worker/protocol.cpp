#include "core/worker/protocol.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/run/job.h"

namespace launchlab {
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
  bytes.resize(size);
  return channel.readExactly(bytes);
}

}  // namespace

std::vector<std::string*> bulkOf(Execution& execution) {
  std::optional<MemoryTrace>& trace = execution.trace;
  if (!trace) return {};
  return {&trace->writers.groups, &trace->writers.irregular, &trace->readers.groups, &trace->readers.irregular};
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
  if (header.magic != magicWord || header.type > static_cast<uint16_t>(MessageType::Unsupported))
    throw UnsupportedError("Something other than launchlab's protocol arrived on the worker's channel.");
  std::string body;
  if (!receivePart(channel, body)) return std::nullopt;
  Message message{static_cast<MessageType>(header.type), fromBinary(body)};
  message.attachments.resize(header.attachments);
  for (std::string& bytes : message.attachments)
    if (!receivePart(channel, bytes)) return std::nullopt;
  return message;
}

}  // namespace launchlab
