// The real host and real clients in one thread, on simulated time, links and disk.
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "client_sim/bots/linked_bot.hpp"
#include "server/host/front/front.hpp"
#include "server/host/shard/local_shard.hpp"
#include "tests/storage/support/memory_disk.hpp"

namespace kerf::test {

using namespace host;
using namespace std::chrono_literals;

/// The built-in arenas, and those of tests/host/arenas.
const ArenaCatalog& test_arenas();

/// Gives what the front says to a join as the client would read it.
Reply<JoinGrant> answering(std::function<void(JoinAnswer, Instant)> reply);

struct WorldSetup {
  std::uint64_t seed = 1;
  std::size_t shards = 1;
  bool pairs_ticks = false;  // As a busy thread does.
  FrontSettings front{.seat_key = "a key that is only for tests"};
  const ArenaCatalog* arenas = &test_arenas();
  Retention retention;
  Duration time_step{};  // If set, time moves by no less, so that hundreds of bots share their steps.
};

/// Anything that talks to the server.
class Visitor {
 public:
  virtual ~Visitor() = default;
  virtual void receive(ByteView datagram, Instant now) = 0;
  virtual void websocket_closed(std::uint16_t /*code*/) {}
  virtual void poll(Instant now) = 0;
  [[nodiscard]] virtual Instant wake_at() const = 0;
};

class SimBot;
class SimWebSocket;

class World final : private net::DatagramOutlet {
 public:
  static const Address kServer;

  explicit World(WorldSetup setup = {});
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  /// Both ways have the same profile.
  SimBot& add_bot(JoinCall join, const sim::LinkProfile& link = {}, double strokes_per_second = 2);
  SimBot& add_bot(sim::BotSetup setup, const sim::LinkProfile& up, const sim::LinkProfile& down);
  template <typename Kind, typename... Arguments>
  Kind& add(Arguments&&... arguments) {
    auto visitor = std::make_unique<Kind>(*this, std::forward<Arguments>(arguments)...);
    Kind& added = *visitor;
    visitors_.push_back(std::move(visitor));
    return added;
  }
  void remove(const Visitor& visitor);

  void run_for(Duration time);
  /// False if the limit came first.
  bool run_until(const std::function<bool()>& done, Duration limit);
  [[nodiscard]] Instant now() const { return now_; }

  /// As kill -9, or a power cut. The disk's own doom, from crash_after, ends the server too.
  void crash(MemoryDisk::Crash kind = MemoryDisk::Crash::kKill);
  /// As SIGINT. Gives the number of results that it could not store, or nothing if it crashed on the way.
  std::optional<std::size_t> stop_server();
  void start_server();
  [[nodiscard]] bool server_is_up() const { return front_ != nullptr; }
  [[nodiscard]] Instant started_at() const { return started_at_; }
  [[nodiscard]] MemoryDisk& disk() { return disk_; }
  [[nodiscard]] StorageQueue& storage() { return *storage_; }
  /// While it is set, nothing that is posted reaches the disk.
  bool disk_stalled = false;
  /// Freezes the server, as SIGSTOP does. What is sent to it meanwhile waits.
  void stall_server(Duration time) { stalled_until_ = now_ + time; }
  /// How many joins have reached the server.
  std::size_t joins = 0;
  std::uint64_t datagram_bytes_sent = 0;  // By the server.
  /// Added to the server's wall clock, so that a change is a jump.
  UnixSeconds clock_offset = 0;
  /// What the server offers from its next start.
  const ArenaCatalog* arenas;

  /// A new port on `host`, whose datagrams go to `visitor`.
  Address bind(Visitor& visitor, const Address& host = Address::loopback());
  void unbind(const Address& address) { bound_.erase(address); }
  void send(const Address& from, ByteView datagram);
  /// As /v1/play. What the server sends on it goes to `visitor`, from within a later step.
  std::shared_ptr<SimWebSocket> open_websocket(Visitor& visitor, const Address& host = Address::loopback());
  /// As POST /v1/join.
  void join(const JoinCall& call, const Address& from, std::function<void(JoinAnswer, Instant)> reply);
  JoinAnswer join(const JoinCall& call, const Address& from = Address::loopback());
  JoinAnswer admit(std::string_view room, SeatRequest request);
  /// Empty until the room has answered, which may take until the disk has stored what it did.
  using LaterAnswer = std::shared_ptr<std::optional<RoomAnswer>>;
  LaterAnswer ask(std::string_view id, RoomRequest request);

  [[nodiscard]] Front& front() { return *front_; }
  [[nodiscard]] const HostStats& stats(std::size_t shard = 0) const { return shards_.at(shard)->stats(); }
  [[nodiscard]] Shard& shard() { return shards_.front()->shard(); }
  /// Null if it has closed.
  [[nodiscard]] const Room* room(std::string_view id) const;
  [[nodiscard]] const std::deque<LogLine>& log() const { return log_; }
  /// Hears each datagram that reaches the server.
  std::function<void(const Address&, ByteView)> eavesdropper;

 private:
  friend SimWebSocket;

  struct Parcel {
    Address client;
    Bytes bytes;
    std::optional<std::uint16_t> close_code{};  // In place of bytes, when a WebSocket ends.
  };

  netcode::DatagramBuffer buffer() override { return buffer_; }
  void commit(std::size_t size, const net::Peer& to) override;
  void flush() override {}

  void forget_server();
  [[nodiscard]] UnixSeconds date() const;
  void step(Instant limit);
  void settle();
  bool run_server();

  WorldSetup setup_;
  RandomSource random_;
  Instant now_{1000h};
  std::array<std::uint8_t, netcode::kMaxDatagramBytes> buffer_{};
  std::vector<Parcel> up_;
  std::vector<Parcel> down_;
  std::vector<Task> tasks_;
  std::vector<std::weak_ptr<SimWebSocket>> websockets_;
  Instant stalled_until_;
  bool woken_ = false;
  std::deque<LogLine> log_;  // The latest.

  MemoryDisk disk_;
  std::unique_ptr<StorageQueue> storage_;
  Instant storage_due_;
  Instant started_at_;
  std::vector<std::unique_ptr<LocalShard>> shards_;
  std::unique_ptr<Front> front_;
  std::map<Address, Visitor*> bound_;
  std::uint16_t last_port_ = 0;
  std::vector<std::unique_ptr<Visitor>> visitors_;
};

/// Both ends of a WebSocket.
class SimWebSocket final : public WebSocketOutlet, public std::enable_shared_from_this<SimWebSocket> {
 public:
  SimWebSocket(World& world, const Address& client) : world_{world}, client_{client} {}

  void send_to_server(ByteView frame);
  void hang_up();
  /// As the death of the server's process does.
  void reset() { end(0); }

 private:
  bool start(net::WebSocketPoller* /*poller*/, ConnectionId /*id*/) override { return !has_ended_; }
  bool send(ByteView payload) override;
  [[nodiscard]] Shard& shard() const { return static_cast<LocalShard*>(handle_->shard)->shard(); }
  void close(GoodbyeReason reason) override { end(4000 + raw(reason)); }
  void end(std::uint16_t code);

  World& world_;
  Address client_;
  std::optional<ConnectionHandle> handle_;
  bool has_ended_ = false;
};

class SimBot final : public Visitor, private ClientPort {
 public:
  SimBot(World& world, sim::BotSetup setup, const sim::LinkSetup& links);
  ~SimBot() override;

  void receive(ByteView /*datagram*/, Instant /*now*/) override {}  // Its sockets do.
  void poll(Instant now) override { linked_.poll(now); }
  [[nodiscard]] Instant wake_at() const override { return linked_.wake_at(); }

  [[nodiscard]] sim::Bot& bot() { return linked_.bot(); }
  [[nodiscard]] ClientCore& client() { return bot().client(); }
  [[nodiscard]] Mirror& mirror() { return client().mirror(); }
  [[nodiscard]] bool done() const { return linked_.done(); }
  [[nodiscard]] const sim::Tally& tally() const { return tally_; }
  [[nodiscard]] const std::string& room() { return client().ticket().room; }
  [[nodiscard]] PlayerId player() { return client().ticket().player; }
  [[nodiscard]] Instant dialled_at() const { return dialled_at_; }
  /// As its mirror has them.
  [[nodiscard]] std::int32_t points();
  /// The code of the reason that it ended or is rejoining for; empty if there is none.
  [[nodiscard]] std::string reason() { return client().reason() ? client().reason()->code : ""; }

  /// From now on nothing leaves its present sockets, though they still receive.
  void mute_sockets();
  /// The machine that it plays from.
  Address host = Address::loopback();

 private:
  struct Socket;

  void request_join(const JoinCall& call, Instant now) override;
  void open_socket(SocketId id, Transport transport, const Address& server) override;
  void send(SocketId id, ByteView datagram, Instant now) override;
  void close_socket(SocketId id) override;

  World& world_;
  std::map<SocketId, std::unique_ptr<Socket>> sockets_;
  Instant dialled_at_;
  std::shared_ptr<SimBot*> self_ = std::make_shared<SimBot*>(this);  // Lets a late answer find it gone.
  sim::Tally tally_;
  sim::LinkedBot linked_;
};

}  // namespace kerf::test
