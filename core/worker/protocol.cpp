#include "core/worker/protocol.h"

#include "core/base/error.h"

namespace launchlab {
namespace {

constexpr uint32_t magicWord = 0x62616C6C;

struct FrameHeader {
  uint32_t magic;
  uint32_t type;
  uint64_t bytes;
};

}  // namespace

bool send(const Descriptor& channel, const Message& message) {
  const std::string body = toBinary(message.body);
  const FrameHeader header{magicWord, static_cast<uint32_t>(message.type), body.size()};
  return channel.writeAll({reinterpret_cast<const char*>(&header), sizeof header}) && channel.writeAll(body);
}

std::optional<Message> receive(const Descriptor& channel) {
  FrameHeader header{};
  if (!channel.readExactly({reinterpret_cast<char*>(&header), sizeof header})) return std::nullopt;
  if (header.magic != magicWord || header.type > static_cast<uint32_t>(MessageType::Unsupported))
    throw UnsupportedError("Something other than launchlab's protocol arrived on the worker's channel.");
  std::string body(header.bytes, '\0');
  if (!channel.readExactly(body)) return std::nullopt;
  return Message{static_cast<MessageType>(header.type), fromBinary(body)};
}

}  // namespace launchlab
