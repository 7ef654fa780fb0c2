#pragma once

#include "core/base/descriptor.h"
#include "core/base/json.h"

namespace launchlab {

/// Raise it with any change to the messages, or to the types in job_json.h.
inline constexpr int protocolVersion = 4;

/// The worker opens with Hello. Each request then gets any number of Progress messages and one reply.
enum class MessageType : uint8_t { Hello, Detect, Compile, Prepare, Execute, Progress, Answer, BadInput, Unsupported };

struct Message {
  MessageType type = MessageType::Hello;
  nlohmann::json body;
};

/// A frame is a magic word, the type, a 64-bit length and CBOR. False when the other side has gone.
bool send(const Descriptor& channel, const Message& message);

/// Nothing when the other side has gone. Throws an UnsupportedError when what arrives is not a frame.
std::optional<Message> receive(const Descriptor& channel);

}  // namespace launchlab
