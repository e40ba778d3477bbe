// Real transports on loopback. tests/cluster has the faults that take a second process.
#include <atomic>
#include <future>
#include <random>
#include <thread>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/event.h"
#include "cluster/flight_transport.h"
#include "errors.h"

namespace tarn {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;

constexpr size_t kMegabyte = 1 << 20;

TransportOptions options(std::string secret = "sesame", std::string protocol = "one") {
  return {.credentials = {std::move(protocol), Secret(std::move(secret))}};
}

std::string textOf(const std::optional<Buffer>& message) {
  return message ? std::string(message->as<char>(), message->size()) : "the end";
}

/// Whether `work` throws NodeLost.
template <typename Work>
bool losesNode(Work work) {
  try {
    work();
    return false;
  } catch (const Error& error) {
    return error.code() == ErrorCode::NodeLost && error.kind() == ErrorKind::External;
  }
}

/// Sends each message back, until the caller leaves.
void echo(Channel& channel) {
  EXPECT_TRUE(losesNode([&] {
    for (;;) {
      channel.send(textOf(channel.receive()));
    }
  }));
}

std::string echoed(Transport& caller, const std::string& address, std::string message) {
  const auto channel = caller.connect(address);
  channel->send(std::move(message));
  return textOf(channel->receive());
}

/// Sends until the channel breaks, and counts the bytes.
void flood(Channel& channel, std::atomic<size_t>& sent) {
  constexpr size_t kSize = kMegabyte / 4;
  EXPECT_TRUE(losesNode([&] {
    for (;; sent += kSize) {
      channel.send(std::string(kSize, 'x'));
    }
  }));
}

void awaitStall(const std::atomic<size_t>& sent) {
  for (size_t before = 0; sent == 0 || std::exchange(before, sent.load()) != sent;) {
    std::this_thread::sleep_for(200ms);
  }
}

class TransportTest : public testing::Test {
 protected:
  std::unique_ptr<OutgoingChannel> connect() { return caller.connect(callee.address()); }

  FlightTransport callee{options()};
  FlightTransport caller{options()};
};

TEST_F(TransportTest, MessagesOfAnySizeArriveWholeAndInOrder) {
  callee.serve(echo);
  std::mt19937_64 random(1);
  std::vector<std::string> messages;
  for (const size_t size : {0UZ, 1UZ, 7UZ, kMegabyte / 2 - 1, kMegabyte / 2, kMegabyte / 2 + 1, 0UZ,
                            kMegabyte, 9 * kMegabyte + 3, random() % kMegabyte}) {
    std::ranges::generate(messages.emplace_back(size, '\0'),
                          [&] { return static_cast<char>(random()); });
  }
  const auto channel = connect();
  const std::jthread sender([&] {
    for (const std::string& message : messages) {
      channel->send(message);
    }
  });
  for (const std::string& message : messages) {
    const std::optional<Buffer> received = channel->receive();
    EXPECT_TRUE(textOf(received) == message) << message.size();
    EXPECT_EQ(reinterpret_cast<uintptr_t>(received.value().as()) % Buffer::kAlignment, 0);
  }
}

TEST_F(TransportTest, AHandlersLastWordsOutliveASendThatFails) {
  callee.serve([](Channel& channel) {
    channel.send("no");
    channel.send("thanks");
  });
  for (int round = 0; round < 50; ++round) {
    const auto channel = connect();
    std::atomic<size_t> sent = 0;
    flood(*channel, sent);
    EXPECT_EQ(textOf(channel->receive()), "no");
    EXPECT_EQ(textOf(channel->receive()), "thanks");
    EXPECT_FALSE(channel->receive().has_value());
  }
}

TEST_F(TransportTest, CloseEndsEveryCallAtBothEnds) {
  Event isServing;
  Event hasEnded;
  callee.serve([&](Channel& channel) {
    isServing.signal();
    EXPECT_TRUE(losesNode([&] { channel.receive(); }));
    EXPECT_TRUE(losesNode([&] { channel.send("late"); }));
    hasEnded.signal();
  });
  const auto channel = connect();
  auto receiver = std::async([&] { return losesNode([&] { channel->receive(); }); });
  isServing.wait();
  EXPECT_TRUE(callee.isServing());
  channel->close();
  EXPECT_TRUE(receiver.get());
  EXPECT_TRUE(losesNode([&] { channel->send("late"); }));
  hasEnded.wait();
  callee.stop();
  EXPECT_FALSE(callee.isServing());
}

TEST_F(TransportTest, ChannelsMayCloseAtAnyMoment) {
  callee.serve(echo);
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const auto channel = connect();
    std::atomic<size_t> sent = 0;
    const std::jthread sender([&] { flood(*channel, sent); });
    std::this_thread::sleep_for(random() % 2000 * 1us);
    channel->close();
  }
  EXPECT_EQ(echoed(caller, callee.address(), "still"), "still");
}

TEST_F(TransportTest, AReceiverThatIsBehindHoldsBackOnlyItsOwnSender) {
  std::atomic<size_t> sentDown = 0;
  callee.serveStatus([&](Channel& channel) { flood(channel, sentDown); });
  callee.serve(echo);
  std::atomic<size_t> sentUp = 0;
  const auto stalled = caller.connectForStatus(callee.address());
  const std::jthread sender([&] { flood(*stalled, sentUp); });
  awaitStall(sentUp);
  awaitStall(sentDown);

  EXPECT_EQ(echoed(caller, callee.address(), std::string(20 * kMegabyte, 'y')).size(),
            20 * kMegabyte);
  EXPECT_LE(sentUp, 2 * kMegabyte);
  EXPECT_LE(sentDown, 2 * kMegabyte);
  stalled->close();
  callee.stop();
}

TEST_F(TransportTest, StopBreaksChannelsRatherThanEndsThem) {
  callee.serve(echo);
  const auto channel = connect();
  channel->send("hello");
  EXPECT_EQ(textOf(channel->receive()), "hello");
  callee.stop();
  EXPECT_THAT(messageOf([&] { channel->receive(); }), HasSubstr(callee.address()));
}

TEST_F(TransportTest, PeersAreRefusedUntilItServes) {
  EXPECT_THAT(messageOf([&] { connect()->receive(); }), HasSubstr("has not started"));
  callee.serve(echo);
  EXPECT_EQ(echoed(caller, callee.address(), "now"), "now");
}

TEST_F(TransportTest, ANodeThatStartsAgainIsReachedAtOnce) {
  // A socket that is bound but does not listen refuses callers, and keeps the port from others.
  asio::io_context io;
  asio::ip::tcp::socket holder(io, asio::ip::tcp::v4());
  holder.set_option(asio::socket_base::reuse_address(true));
  holder.bind({asio::ip::address_v4::loopback(), 0});
  TransportOptions same = options();
  same.listen.port = holder.local_endpoint().port();
  const std::string address = same.listen.toString();
  for (int life = 0; life < 3; ++life) {
    for (int attempt = 0; attempt < 3; ++attempt) {
      EXPECT_TRUE(losesNode([&] { echoed(caller, address, "anyone?"); }));
    }
    FlightTransport node(same);
    node.serve(echo);
    EXPECT_EQ(echoed(caller, address, "hello"), "hello");
  }
}

TEST_F(TransportTest, AStrangerNeverReachesTheHandler) {
  callee.serve([](Channel& /*channel*/) { ADD_FAILURE(); });
  for (const char* secret : {"", "sesame ", "Sesame"}) {
    FlightTransport stranger(options(secret));
    EXPECT_THAT(messageOf([&] { echoed(stranger, callee.address(), "let me in"); }),
                HasSubstr("cluster secret differs"));
  }
  FlightTransport newer(options("sesame", "two"));
  EXPECT_THAT(messageOf([&] { echoed(newer, callee.address(), "hello"); }),
              AllOf(HasSubstr(R"(it speaks "one")"), HasSubstr(R"(this node speaks "two")")));
}

// gRPC keeps this time by its own clock. Only a machine that stands still for seconds misses a
// ping.
TEST(Transport, ANodeThatIsIdleOrBehindIsNotLost) {
  static constexpr auto kTimeout = 4s;
  TransportOptions hasty = options();
  hasty.nodeTimeout = kTimeout;
  FlightTransport callee(hasty);
  FlightTransport caller(hasty);
  callee.serve([](Channel& channel) {
    std::this_thread::sleep_for(3 * kTimeout);
    echo(channel);
  });
  const auto idle = caller.connect(callee.address());
  EXPECT_EQ(echoed(caller, callee.address(), std::string(4 * kMegabyte, 'x')).size(),
            4 * kMegabyte);
  idle->send("awake");
  EXPECT_EQ(textOf(idle->receive()), "awake");
}

TEST(Introduction, AProofServesOnlyOneSideOfOneChannel) {
  using enum Introduction::Side;
  const Credentials credentials = options().credentials;
  Introduction caller(credentials, Caller);
  Introduction callee(credentials, Callee);
  Introduction later(credentials, Callee);
  ASSERT_EQ(caller.hearGreeting(callee.greeting()), std::nullopt);
  ASSERT_EQ(callee.hearGreeting(caller.greeting()), std::nullopt);
  ASSERT_EQ(later.hearGreeting(caller.greeting()), std::nullopt);

  EXPECT_EQ(callee.hearProof(caller.proof()), std::nullopt);
  EXPECT_EQ(caller.hearProof(callee.proof()), std::nullopt);
  EXPECT_NE(caller.hearProof(caller.proof()), std::nullopt) << "reflected";
  EXPECT_NE(later.hearProof(caller.proof()), std::nullopt) << "replayed";
  EXPECT_NE(callee.hearProof(""), std::nullopt);
}

TEST(NodeAddress, ReadsWhatItWritesAndNothingElse) {
  for (const char* text : {"node-1.example:9060", "127.0.0.1:0", "[::1]:65535"}) {
    EXPECT_EQ(NodeAddress::parse(text).value().toString(), text);
  }
  for (const char* text : {"", "node", "node:", ":1", "node:65536", "node:-1", "node:1x", "::1:1",
                           "[]:1", "a/b:1", "user@node:1"}) {
    EXPECT_FALSE(NodeAddress::parse(text)) << text;
  }
}

}  // namespace
}  // namespace tarn
