// A socket bound to an address, for UDP or for TCP, and the error for when binding fails.
#pragma once

#include <stdexcept>

#include "protocol/netcode/address.hpp"

namespace kerf::net {

enum class Transport { kUdp, kTcp };

/// One line for the operator, such as "cannot listen on UDP 0.0.0.0:7777: the port is in use".
class ListenError : public std::runtime_error {
 public:
  ListenError(Transport transport, const Address& address, int error);
  [[nodiscard]] bool port_in_use() const;

 private:
  int error_;
};

/// A non-blocking socket. [::] takes IPv4 as well. A TCP socket is already listening, and its port can be
/// bound again as soon as it closes.
class BoundSocket {
 public:
  /// Port 0 takes a free port. Throws ListenError.
  BoundSocket(Transport transport, const Address& address);
  BoundSocket(const BoundSocket&) = delete;
  BoundSocket& operator=(const BoundSocket&) = delete;
  ~BoundSocket();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const Address& address() const { return address_; }  // With the port that it got.
  /// Hands the descriptor to a new owner.
  [[nodiscard]] int release();

 private:
  int descriptor_;
  Address address_;
};

/// Calls setsockopt with an int. Returns false if that fails.
bool set_socket_option(int descriptor, int level, int option, int value);

}  // namespace kerf::net
