package filterd

import "filterd/milter"

func (d *daemon) milterSettings(s *Snapshot) milter.Settings {
	c := s.config
	return milter.Settings{
		Scanner: s.engine, Policy: c.Mail.Mail, Limits: s.Limits(),
		Timeout: c.Mail.Timeout, Reading: c.Mail.Reading(), OnError: c.Mail.OnError, Desk: d.newDesk(s),
		Budget: milter.Budget{Connections: c.Milter.MaxConnections, Buffered: c.Milter.MaxBuffered, Scans: c.Milter.MaxScans},
	}
}
