<% range .Pin.Variables -%>
<% .Name %>: <% printf "%q" .Value %>
<% end -%>
