#pragma once

#include "core/base/descriptor.h"
#include "core/base/json.h"

namespace launchlab::engine {

/// Raise it with any change to the messages, or to the types in job_json.h.
inline constexpr int protocolVersion = 14;

/// How the first frame begins, in every version.
inline constexpr std::string_view helloOpening{"llab\0\0\0\0", 8};

/// The worker opens with Hello, which names its protocol and its release.
/// Each request then gets any number of Progress messages and one reply.
enum class MessageType : uint8_t {
  Hello,
  Detect,
  Compile,
  Prepare,
  Execute,
  Progress,
  Answer,
  BadInput,
  Unsupported,
  /// A BadInput after which the worker ends, because a compile cannot be stopped in any other way.
  GaveUp
};

struct Message {
  MessageType type = MessageType::Hello;
  Wire body;
  /// Bytes too many to copy in and out of the body.
  std::vector<std::string> attachments;
};

struct Execution;

/// The parts of an execution that travel as attachments.
std::vector<std::string*> bulkOf(Execution& execution);

/// A frame is a magic word, the type, the number of attachments, and then CBOR and each of those after its 64-bit
/// length. False when the other side has gone.
bool send(const Descriptor& channel, const Message& message);

/// Nothing when the other side has gone. Throws an UnsupportedError when what arrives is not a frame.
std::optional<Message> receive(const Descriptor& channel);

}  // namespace launchlab::engine
